// The bundled model. It keeps all that cpu.jsonnet has trained, and teaches a second reading the sets with links.
local environment = import '../lib/environment.libsonnet';

local published(part) = environment.data('flow#' + part);
local here(path) = std.resolvePath(std.thisFile, path);

(import 'cpu.jsonnet') + environment.seeds(14) + {
  dataset_reader: { type: 'flow', varied_share: 0.4, variants: 1 },
  train_data_path: [
    published('recipes.train'),
    published('british.train'),
    // There are only 60, so each epoch takes them twice.
    published('how_tos.train'),
    published('how_tos.train'),
    published('mstg.train'),
    { path: here('model_labelled.train.jsonl'), share: 0.3 },
  ],
  validation_data_path: [
    published('recipes.dev'),
    published('british.dev'),
    published('how_tos.dev'),
    published('mstg.dev'),
    here('model_labelled.dev.jsonl'),
  ],
  model: {
    type: 'from_archive',
    archive_file: 'runs/flow/model.tar.gz',
    // These were chosen on dev.
    thresholds: { lookahead: 0.85, take: 0.35, verb_bonus: 0.7 },
    genre_thresholds: {
      recipe: { lookahead: 0.7, take: 0.5, with_list: 0 },
      how_to: { gap: 0.65 },
      protocol: { verb_bonus: 1.3 },
    },
  },
  data_loader+: { batch_size: 4 },
  trainer+: {
    num_epochs: 5,
    no_grad: ['^(?!heads\\.(second_reading|successors|roles|genres)\\.)'],
    optimizer: { type: 'huggingface_adamw', lr: 1e-3, weight_decay: 0.05 },
    validation_metric: [
      '+recipe_link_f1',
      '+how_to_link_f1',
      '+protocol_link_f1',
    ],
  },
}
