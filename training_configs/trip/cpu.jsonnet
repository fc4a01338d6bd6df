// The bundled model, trained on dev: one pass of an NLI model with adapters, and joint decoding.
// For the real train split: --overrides '{"train_data_path": "data/trip/train.json"}'
local base_model = import '../lib/base_model.libsonnet';
local environment = import '../lib/environment.libsonnet';

local transformer = 'cross-encoder/nli-deberta-v3-base';
local epochs = 7;
local dev(part) = { file: environment.data('trip/dev.json'), held_out_share: 0.2, part: part };
local loader(shuffle) = { batch_sampler: { type: 'story_families', families_per_batch: 2, shuffle: shuffle } };

environment.seeds(13) + {
  dataset_reader: { type: 'trip' },
  validation_dataset_reader: { type: 'trip' },
  train_data_path: dev('rest'),
  validation_data_path: dev('held_out'),
  model: {
    type: 'cgli_story',
    transformer: base_model(transformer) { bfloat16: true },
    encoder: { type: 'mention_pooling', frozen_layers: 6, state_gradient: 0.5, implied_states: true },
    judge: { type: 'one_softmax' },
    decoder: { type: 'joint' },
    use_crf: false,
    state_weight: 6.0,
    rare_value_weight: 0.3,
  },
  data_loader: loader(true),
  validation_data_loader: loader(false),
  trainer: environment.hardware {
    num_epochs: epochs,
    optimizer: {
      type: 'huggingface_adamw',
      lr: 2e-3,
      weight_decay: 0.01,
      parameter_groups: [[['lora_'], { lr: 5e-4 }], [['judge', 'encoder.sentence'], { lr: 7e-4 }]],
    },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 15 },
    moving_average: { type: 'exponential', decay: 0.98 },
    grad_norm: 2.0,
    validation_metric: ['+accuracy', '+consistency', '+precondition_f1', '+effect_f1'],
    callbacks: [{ type: 'count_transitions' }, { type: 'calibrate_plausibility' }],
    checkpointer: { keep_most_recent_by_count: 1 },
    run_confidence_checks: false,
  },
}
