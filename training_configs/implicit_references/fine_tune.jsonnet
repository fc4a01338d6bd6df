// Fine-tunes the bundled model of implicit references on your own gaps.
// Give your files in --overrides: "train_data_path" and "validation_data_path", and "model.archive_file" for another model.
(import '../lib/fine_tuning.libsonnet')('implicit') + {
  dataset_reader: { type: 'implicit_references' },
  // A re-ranker has a few coefficients, which take larger steps than a network does.
  trainer+: { optimizer+: { parameter_groups+: [[['^reranker\\.'], { lr: 0.01 }]] } },
}
