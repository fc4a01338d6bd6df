// The bundled model's first stage: adapters on an NLI model, trained on recipes, lab protocols and model-labelled guides.
local base_model = import '../lib/base_model.libsonnet';
local environment = import '../lib/environment.libsonnet';

local epochs = 8;
local published(part) = environment.data('flow#' + part);
local here(path) = std.resolvePath(std.thisFile, path);

environment.seeds(13) + {
  dataset_reader: { type: 'flow', varied_share: 0.7 },
  validation_dataset_reader: { type: 'flow' },
  train_data_path: [
    published('recipes.train'),
    // Each epoch takes a new share of these, which keeps the training within an hour.
    { path: published('protocols.train'), share: 0.7 },
    { path: here('model_labelled.train.jsonl'), share: 0.45 },
  ],
  validation_data_path: [published('recipes.dev'), published('protocols.dev')],
  // No labels become a vocabulary, so the toolkit need not read the data for one.
  vocabulary: { type: 'empty' },
  model: {
    type: 'flow',
    transformer: base_model('cross-encoder/nli-deberta-v3-base') { bfloat16: true },
    layers: 9,
    frozen_layers: 5,
    adapter_rank: 24,
    dropout: 0.25,
    canonical: true,
  },
  data_loader: { type: 'rereading', batch_size: 2, shuffle: true },
  validation_data_loader: { batch_size: 8 },
  trainer: environment.hardware {
    num_epochs: epochs,
    // links.jsonnet trains these.
    no_grad: ['^heads\\.(second_reading|successors|roles|genres)\\.'],
    optimizer: {
      type: 'huggingface_adamw',
      lr: 1e-3,
      weight_decay: 0.05,
      parameter_groups: [[['lora_'], { lr: 6e-4 }]],
    },
    learning_rate_scheduler: { type: 'linear_with_warmup_share', warmup_share: 0.04 },
    moving_average: { type: 'exponential', decay: 0.99 },
    grad_norm: 5.0,
    validation_metric: ['+steps_exact', '+place_accuracy', '+gap_f1', '+filler_accuracy'],
    callbacks: [{ type: 'calibrate_flow' }],
    checkpointer: { keep_most_recent_by_count: 1 },
    run_confidence_checks: false,
  },
}
