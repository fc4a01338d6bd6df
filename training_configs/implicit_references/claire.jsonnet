// Fine-tunes an encoder to rate CLAIRE's fillers, as the best systems of SemEval-2022 Task 7 did.
// This size suits a CPU. With a GPU, name a larger DeBERTa-v3, freeze nothing and keep all four patterns.
(import 'scorer.jsonnet') + {
  dataset_reader: self.validation_dataset_reader,
  model+: { encoder+: { dropout: 0 }, scorer: { layers: 9, frozen_layers: 7 } },
  data_loader+: { batch_size: 16 },
  trainer+: {
    num_epochs: 2,
    optimizer+: { lr: 1e-4, parameter_groups: [[['^scorer\\.head\\.'], { lr: 1e-3 }]] },
    grad_norm: 1.0,
  },
}
