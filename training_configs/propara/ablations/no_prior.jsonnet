// No prior: the CRF's transitions start at random, and all are allowed.
(import '../paper.jsonnet') + {
  model+: { use_prior: false },
}
