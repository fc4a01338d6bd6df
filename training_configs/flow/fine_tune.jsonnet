// Fine-tunes the bundled flow model on your own graphs.
// Give your files in --overrides: "train_data_path" and "validation_data_path", and "model.archive_file" for another model.
(import '../lib/fine_tuning.libsonnet')('flow') + {
  dataset_reader: { type: 'flow' },
  // The validation loss chooses the epoch, since not every file has the labels that each score needs.
  trainer+: { callbacks+: [{ type: 'calibrate_flow' }] },
}
