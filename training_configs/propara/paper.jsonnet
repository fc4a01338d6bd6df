// CGLI as published (Ma et al. 2022, section 5), with the settings of the authors' own runs.
// For another encoder: --overrides '{"model.transformer.name": "deepset/tinyroberta-squad2"}'
local base_model = import '../lib/base_model.libsonnet';
local cgli = import '../lib/cgli.libsonnet';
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
    transformer: base_model(transformer),
    encoder: { type: 'timestep_views', prompt_in_question: true, initial_timestep: 'current', lowercase: true },
    head_dropout: 0.1,
    loss_per_step: true,
    span_loss_weight: 0.5,
    span_target: 'first',
    skip_unaligned: false,
  },
  data_loader: { batch_size: 1, shuffle: true },
  validation_data_loader: { batch_size: 1 },
  trainer: environment.hardware + cgli.trainer + {
    num_epochs: epochs,
    optimizer+: { lr: learning_rate },
    validation_metric: '+f1',
    // The paper's prior forbids every transition that it has not seen.
    callbacks: [{ type: 'count_transitions', smoothing: 0 }],
  },
}
