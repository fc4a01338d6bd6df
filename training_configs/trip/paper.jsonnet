// CGLI for stories, as published (Ma et al. 2022, sections 4 and 5).
// To learn states from plausible stories alone, as in section 6.3, see plausible_only.jsonnet.
local environment = import '../lib/environment.libsonnet';

local transformer = 'FacebookAI/roberta-large';
local epochs = 10;
local learning_rate = 1e-5;

environment.seeds(13) + {
  // The paper's batch is one entity of one story, with its n views.
  dataset_reader: { type: 'trip', entities_per_instance: 1 },
  validation_dataset_reader: { type: 'trip' },
  train_data_path: environment.data('trip/train.json'),
  validation_data_path: environment.data('trip/dev.json'),
  model: {
    type: 'cgli_story',
    transformer: { name: transformer },
    encoder: { type: 'timestep_views' },
  },
  data_loader: { batch_size: 1, shuffle: true },
  validation_data_loader: { batch_sampler: { type: 'story_families', families_per_batch: 1, shuffle: false } },
  trainer: environment.hardware {
    num_epochs: epochs,
    num_gradient_accumulation_steps: 2,
    // The paper names no optimizer, schedule or clipping. These are the Transformers library's defaults.
    optimizer: { type: 'huggingface_adamw', lr: learning_rate },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 0 },
    grad_norm: 1.0,
    validation_metric: ['+accuracy', '+consistency', '+verifiability'],
    callbacks: [{ type: 'count_transitions' }, { type: 'calibrate_plausibility' }],
    checkpointer: { keep_most_recent_by_count: 1 },
    run_confidence_checks: false,
  },
}
