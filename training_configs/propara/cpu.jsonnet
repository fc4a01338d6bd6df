// The bundled model: a mostly shared transformer pass with adapters, on gold and silver data.
local base_model = import '../lib/base_model.libsonnet';
local environment = import '../lib/environment.libsonnet';
local propara = import '../lib/propara.libsonnet';

local transformer = 'cross-encoder/nli-deberta-v3-base';
local epochs = 3;

environment.seeds(13) + {
  dataset_reader: { type: 'propara' },
  train_data_path: propara.train_and_silver,
  validation_data_path: propara.dev,
  model: {
    type: 'cgli',
    transformer: base_model(transformer) { bfloat16: true, int8: true },
    encoder: { type: 'shared_pass', layers: 10, frozen_layers: 6, entity_layers: 2, dropout: 0.3 },
    all_occurrences: true,
    locate_absent: false,
    location_weight: 1.0,
  },
  data_loader: { batch_size: 4, shuffle: true },
  validation_data_loader: { batch_size: 8 },
  trainer: environment.hardware {
    num_epochs: epochs,
    optimizer: {
      type: 'huggingface_adamw',
      lr: 1e-3,
      weight_decay: 0.05,
      parameter_groups: [[['lora_'], { lr: 4e-4 }]],
    },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 100 },
    moving_average: { type: 'exponential', decay: 0.995 },
    grad_norm: 5.0,
    validation_metric: '+f1',
    callbacks: [{ type: 'count_transitions' }],
    checkpointer: { keep_most_recent_by_count: 1 },
    run_confidence_checks: false,
  },
}
