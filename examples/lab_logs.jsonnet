// From this folder: allennlp train lab_logs.jsonnet -s runs/lab --include-package my_plugin
(import '../fixtures/propara/experiment.jsonnet') + {
  dataset_reader: { type: 'lab_log' },
  validation_dataset_reader: { type: 'lab_log' },
  train_data_path: 'lab_logs.csv',
  validation_data_path: null,
  model+: { encoder: { type: 'running_summary' } },
}
