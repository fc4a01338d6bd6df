// No question, and so no entity's name and no prompt: all entities look the same.
(import '../paper.jsonnet') + {
  model+: { encoder+: { ask_for_entity: false } },
}
