// The paper's architecture on a six-layer encoder, set up to learn in one epoch on a CPU.
local new_layers = ['timestep_embedding', 'action_head', 'crf'];

(import 'paper.jsonnet') + {
  model+: { transformer: { name: 'deepset/tinyroberta-squad2' } },
  trainer+: {
    num_epochs: 1,
    no_grad: ['word_embeddings'],
    optimizer+: { lr: 5e-5, parameter_groups: [[new_layers, { lr: 5e-4 }]] },
    learning_rate_scheduler+: { warmup_steps: 30 },
  },
}
