// The paper's best TRIP model: each state is classified by itself.
(import 'paper.jsonnet') + { model+: { use_crf: false } }
