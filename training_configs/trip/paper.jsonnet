// CGLI for stories, as published (Ma et al. 2022, sections 4 and 5), with the settings of the authors' own runs.
// To learn states from plausible stories alone, as in section 6.3, see plausible_only.jsonnet.
local base_model = import '../lib/base_model.libsonnet';
local cgli = import '../lib/cgli.libsonnet';
local environment = import '../lib/environment.libsonnet';

local transformer = 'FacebookAI/roberta-large';
local epochs = 10;
local learning_rate = 1e-5;

environment.seeds(13) + {
  // The paper's batch is one entity of one story, with its n views.
  dataset_reader: { type: 'trip', entities_per_instance: 1, repeat_plausible: true },
  validation_dataset_reader: { type: 'trip' },
  train_data_path: environment.data('trip/train.json'),
  validation_data_path: environment.data('trip/dev.json'),
  model: {
    type: 'cgli_story',
    transformer: base_model(transformer),
    encoder: { type: 'timestep_views', question: '{entity}?!', lowercase: true },
    share_state_layer: false,
    head_dropout: 0.1,
    loss_per_step: true,
  },
  data_loader: { batch_size: 1, shuffle: true },
  validation_data_loader: { batch_sampler: { type: 'story_families', families_per_batch: 1, shuffle: false } },
  trainer: environment.hardware + cgli.trainer + {
    num_epochs: epochs,
    optimizer+: { lr: learning_rate },
    validation_metric: '+verifiability',
    // The paper's prior forbids every transition that it has not seen.
    callbacks: [{ type: 'count_transitions', smoothing: 0 }, { type: 'calibrate_plausibility' }],
  },
}
