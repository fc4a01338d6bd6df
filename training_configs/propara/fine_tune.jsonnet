// Fine-tunes the bundled ProPara model on your own grids.
// Give your files in --overrides: "train_data_path" and "validation_data_path", and "model.archive_file" for another model.
(import '../lib/fine_tuning.libsonnet')('propara') + {
  dataset_reader: { type: 'propara' },
  trainer+: {
    validation_metric: '+f1',
    // The model keeps its prior. This warns if that forbids any of your grids, and a "smoothing" allows them.
    callbacks: [{ type: 'count_transitions' }],
  },
}
