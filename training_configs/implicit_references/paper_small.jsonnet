// The paper's method at a size for a laptop: GPT-2's top four layers, fine-tuned on CLAIRE's plausible fillers.
local base_model = import '../lib/base_model.libsonnet';
local environment = import '../lib/environment.libsonnet';

(import 'paper.jsonnet') + {
  dataset_reader: { type: 'claire', patterns: ['IMPLICIT REFERENCE'] },
  train_data_path: environment.data('claire/train_data.tsv'),
  validation_data_path: environment.data('claire/dev_data.tsv'),
  model+: { transformer: base_model('openai-community/gpt2'), fine_tune: 'sentence' },
  trainer+: {
    num_epochs: 1,
    no_grad: ['\\.(wte|wpe)\\.', '\\.h\\.[0-7]\\.'],
    optimizer+: { lr: 1e-4 },
    validation_metric: '-loss',
  },
}
