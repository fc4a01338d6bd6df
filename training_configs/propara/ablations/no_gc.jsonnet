// No global context: a step sees no later sentence.
(import '../paper.jsonnet') + {
  model+: { encoder+: { see_future: false } },
}
