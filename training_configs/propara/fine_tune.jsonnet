// Fine-tunes the bundled ProPara model on your own grids.
// Give your files in --overrides: "train_data_path" and "validation_data_path", and "model.archive_file" for another model.
(import '../lib/fine_tuning.libsonnet')('propara') + {
  dataset_reader: { type: 'propara' },
  trainer+: {
    validation_metric: '+f1',
    // The model keeps its prior. If that forbids any of your training grids, this lifts its bans.
    callbacks+: [{ type: 'count_transitions' }],
  },
}
