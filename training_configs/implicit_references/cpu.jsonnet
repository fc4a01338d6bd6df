// The bundled model: candidates from the context, two fixed language models, and 35 fitted coefficients.
local environment = import '../lib/environment.libsonnet';

environment.seeds(13) + {
  dataset_reader: { type: 'claire', patterns: ['IMPLICIT REFERENCE'], deletions: 300 },
  validation_dataset_reader: { type: 'claire', patterns: ['IMPLICIT REFERENCE'] },
  // Plausibility is fitted to dev: the train split's ratings are so noisy that they would flatten it.
  train_data_path: {
    rated: environment.data('claire/dev_data.tsv'),
    text: environment.data('claire/train_data.tsv'),
  },
  model: {
    type: 'implicit_reference_lm',
    transformer: { name: 'openai-community/gpt2', context_pieces: 96 },
    masked_transformer: { name: 'FacebookAI/roberta-large' },
    generator: { type: 'context' },
    reranker: { type: 'combination' },
    fine_tune: null,
  },
  data_loader: { batch_size: 10, shuffle: true },
  trainer: environment.hardware {
    // The first epoch runs the language models. The others take seconds.
    num_epochs: 30,
    optimizer: { type: 'huggingface_adamw', lr: 0.05 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 0 },
    checkpointer: null,
    run_confidence_checks: false,
  },
}
