// No SQuAD 2.0: plain RoBERTa and a new span head. If you change the encoder, choose a plain one too.
(import '../paper.jsonnet') + {
  model+: { transformer+: { name: 'FacebookAI/roberta-large' }, pretrained_span_head: false },
}
