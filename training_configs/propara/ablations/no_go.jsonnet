// No global output: no CRF, and each step's action is chosen alone.
(import '../paper.jsonnet') + {
  model+: { use_crf: false },
}
