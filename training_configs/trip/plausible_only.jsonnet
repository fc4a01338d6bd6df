// The paper's analysis (section 6.3): states alone, from plausible stories alone.
// For its other half: --overrides '{"model.use_crf": false}'
(import 'paper.jsonnet') + {
  // There is no second class to balance.
  dataset_reader+: { plausible_only: true, repeat_plausible: false },
  validation_dataset_reader+: { plausible_only: true },
  trainer+: { validation_metric: ['+precondition_f1', '+effect_f1'] },
}
