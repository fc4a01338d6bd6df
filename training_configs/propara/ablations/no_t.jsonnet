// No timestep embeddings: all of an entity's views are the same.
(import '../paper.jsonnet') + {
  model+: { encoder+: { mark_timesteps: false } },
}
