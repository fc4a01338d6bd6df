// Anthonio and Roth (2021), section 5: fine-tuned GPT, its top 100 references, and paragraph perplexity.
// The paper gives no training settings. These are the usual ones for fine-tuning GPT.
local base_model = import '../lib/base_model.libsonnet';
local environment = import '../lib/environment.libsonnet';

local transformer = 'openai-community/openai-gpt';
local data = environment.data('implicit_references/CODI_dataset.tsv');

environment.seeds(13) + {
  dataset_reader: { type: 'implicit_references' },
  train_data_path: data + '#train',
  validation_data_path: data + '#dev',
  model: {
    type: 'implicit_reference_lm',
    transformer: base_model(transformer),
    generator: { type: 'language_model', count: 100, joined_words: true },
    reranker: { type: 'perplexity', scope: 'paragraph' },
    fine_tune: 'paragraph',
    use_title: false,
  },
  data_loader: { batch_size: 4, shuffle: true },
  trainer: environment.hardware {
    num_epochs: 3,
    optimizer: { type: 'huggingface_adamw', lr: 5e-5 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 0 },
    grad_norm: 1.0,
    validation_metric: '+recall_at_1',
    checkpointer: { keep_most_recent_by_count: 1 },
    run_confidence_checks: false,
  },
}
