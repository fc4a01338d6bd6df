// The bundled model: candidates from the context and from GPT-2, and a few coefficients that weigh what GPT-2
// and a trained scorer say of them. Train scorer.jsonnet first, into runs/scorer.
local base_model = import '../lib/base_model.libsonnet';
local environment = import '../lib/environment.libsonnet';
local first = import 'scorer.jsonnet';

local scorer = { type: 'pretrained', weights_file_path: 'runs/scorer/model.tar.gz' };

environment.seeds(13) + {
  dataset_reader: first.validation_dataset_reader {
    deletions: 260,
    deletion_patterns: ['ADDED COMPOUND'],
    unnamed_share: 0.1,
    length_share: 0.5,
  },
  validation_dataset_reader: first.validation_dataset_reader,
  // Plausibility is fitted to dev: the train split's ratings are so noisy that they would flatten it.
  train_data_path: {
    rated: environment.data('claire/dev_data.tsv'),
    text: environment.data('claire/train_data.tsv'),
  },
  model: {
    type: 'implicit_reference_lm',
    transformer: base_model('openai-community/gpt2') { context_pieces: 96, bfloat16: true },
    encoder: first.model.encoder,
    scorer: first.model.scorer,
    initializer: { regexes: [['^scorer\\.', scorer]] },
    generator: {
      type: 'context',
      things: 30,
      determiners: ['the', 'your', 'this', 'these', 'their', 'its'],
      all_pronouns: true,
      generated: 6,
    },
    reranker: { type: 'combination', shortlist: 14, lookahead: 5 },
    fine_tune: null,
  },
  data_loader: { batch_size: 16, shuffle: true },
  trainer: environment.hardware {
    // The first epoch runs the networks. The others take seconds.
    num_epochs: 40,
    optimizer: { type: 'huggingface_adamw', lr: 0.05 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 0 },
    checkpointer: null,
    run_confidence_checks: false,
  },
}
