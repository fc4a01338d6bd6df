// Fine-tunes the bundled story model on your own pairs of stories.
// Give your files in --overrides: "train_data_path" and "validation_data_path", and "model.archive_file" for another model.
(import '../lib/fine_tuning.libsonnet')('trip') + {
  dataset_reader: { type: 'trip' },
  trainer+: {
    validation_metric: ['+accuracy', '+consistency'],
    callbacks+: [{ type: 'count_transitions' }, { type: 'calibrate_plausibility' }],
  },
}
