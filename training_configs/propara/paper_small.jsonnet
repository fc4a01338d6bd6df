// The paper's architecture on a six-layer encoder, set up to learn in one epoch on a CPU.
local base_model = import '../lib/base_model.libsonnet';
local cgli = import '../lib/cgli.libsonnet';

// The toolkit refuses a parameter that is in two groups, so these look ahead to keep them apart.
local new_layers = '.*(timestep_embedding|action_head|crf)';
local is(pattern) = '(?=' + pattern + ')';
local is_not(pattern) = '(?!' + pattern + ')';
local no_decay = '.*' + cgli.no_decay;

(import 'paper.jsonnet') + {
  model+: { transformer: base_model('deepset/tinyroberta-squad2') },
  trainer+: {
    num_epochs: 1,
    no_grad: ['word_embeddings'],
    optimizer+: {
      lr: 5e-5,
      parameter_groups: [
        [['^' + is(new_layers) + is_not(no_decay)], { lr: 5e-4 }],
        [['^' + is(new_layers) + is(no_decay)], { lr: 5e-4, weight_decay: 0 }],
        [['^' + is_not(new_layers) + is(no_decay)], { weight_decay: 0 }],
      ],
    },
  },
}
