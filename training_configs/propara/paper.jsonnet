// CGLI as published (Ma et al. 2022, section 5).
// For another encoder: --overrides '{"model.transformer.name": "deepset/tinyroberta-squad2"}'
local environment = import '../lib/environment.libsonnet';
local propara = import '../lib/propara.libsonnet';

local transformer = 'deepset/roberta-large-squad2';
local epochs = 20;
local learning_rate = 1e-5;

environment.seeds(13) + {
  // The paper's batch is one entity with its n + 1 views.
  dataset_reader: { type: 'propara', entities_per_instance: 1 },
  validation_dataset_reader: { type: 'propara' },
  train_data_path: propara.train,
  validation_data_path: propara.dev,
  model: {
    type: 'cgli',
    transformer: { name: transformer },
    encoder: { type: 'timestep_views' },
  },
  data_loader: { batch_size: 1, shuffle: true },
  validation_data_loader: { batch_size: 1 },
  trainer: environment.hardware {
    num_epochs: epochs,
    num_gradient_accumulation_steps: 2,
    // The paper names no optimizer, schedule or clipping. These are the Transformers library's defaults.
    optimizer: { type: 'huggingface_adamw', lr: learning_rate },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 0 },
    grad_norm: 1.0,
    validation_metric: '+f1',
    callbacks: [{ type: 'count_transitions' }],
    checkpointer: { keep_most_recent_by_count: 1 },
    run_confidence_checks: false,
  },
}
