// No "where is {entity}": all entities look the same.
(import '../paper.jsonnet') + {
  model+: { encoder+: { ask_for_entity: false } },
}
