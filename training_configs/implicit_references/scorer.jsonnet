// The bundled model's first half: a linear head on a fixed encoder, which reads a gap and its candidates at once.
// It is a whole model for marked gaps too. cpu.jsonnet goes on from it.
local base_model = import '../lib/base_model.libsonnet';
local environment = import '../lib/environment.libsonnet';

local reader = { type: 'claire', patterns: ['IMPLICIT REFERENCE'] };

environment.seeds(13) + {
  // cpu.jsonnet deletes from other text, so that it sees how good the scorer is on text that is new to it.
  dataset_reader: reader { deletions: 500, deletion_patterns: ['METONYMIC REFERENCE'], length_share: 0.5 },
  validation_dataset_reader: reader,
  train_data_path: environment.data('claire/train_data.tsv'),
  validation_data_path: environment.data('claire/dev_data.tsv'),
  model: {
    type: 'implicit_reference_lm',
    encoder: base_model('cross-encoder/nli-deberta-v3-base') { bfloat16: true },
    scorer: { layers: 9 },
    generator: { type: 'context', things: 6, determiners: ['the', 'your'] },
    reranker: { type: 'scorer' },
    regularizer: { regexes: [['^scorer\\.head\\.weight', { type: 'l2', alpha: 0.2 }]] },
  },
  data_loader: { batch_size: 32, shuffle: true },
  trainer: environment.hardware {
    // The first epoch runs the encoder. The others take seconds.
    num_epochs: 8,
    optimizer: { type: 'huggingface_adamw', lr: 2e-3 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 0 },
    validation_metric: '+spearman',
    checkpointer: null,
    run_confidence_checks: false,
  },
}
