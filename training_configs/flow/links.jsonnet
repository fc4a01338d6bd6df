// The bundled model. It keeps all that cpu.jsonnet has trained, and teaches a second reading the sets with links.
local environment = import '../lib/environment.libsonnet';

local published(part) = environment.data('flow#' + part);
local here(path) = std.resolvePath(std.thisFile, path);

(import 'cpu.jsonnet') + {
  dataset_reader: { type: 'flow', varied_share: 0.4, variants: 1 },
  train_data_path: [
    published('recipes.train'),
    published('british.train'),
    // There are only 60, so each epoch takes them twice.
    published('how_tos.train'),
    published('how_tos.train'),
    { path: published('mstg.train'), share: 0.5 },
    { path: here('model_labelled.train.jsonl'), share: 0.3 },
  ],
  validation_data_path: [
    published('recipes.dev'),
    published('british.dev'),
    published('how_tos.dev'),
    { path: published('mstg.dev'), share: 0.3 },
    here('model_labelled.dev.jsonl'),
  ],
  model: {
    type: 'from_archive',
    archive_file: 'runs/flow/model.tar.gz',
    canonical: true,
    thresholds: { lookahead: 0.7, from_graph: 0.3, verb_bonus: 1 },
  },
  data_loader+: { batch_size: 4 },
  trainer+: {
    num_epochs: 6,
    no_grad: ['^(?!heads\\.(second_reading|successors|roles|genres|fillers\\.from_graph)\\.)'],
    optimizer: { type: 'huggingface_adamw', lr: 1e-3, weight_decay: 0.05 },
    validation_metric: [
      '+steps_exact',
      '+place_accuracy',
      '+filler_accuracy',
      '-filler_errors',
      '+recipe_link_f1',
      '+how_to_link_f1',
      '+protocol_link_f1',
    ],
  },
}
