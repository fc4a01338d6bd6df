// How the CGLI authors train, on ProPara and on TRIP. docs/experiments.md lists each setting.
{
  // Matches the parameters that get no weight decay: biases and layer norms.
  no_decay: '(bias|[nN]orm\\.weight)$',

  trainer: {
    num_gradient_accumulation_steps: 2,
    optimizer: {
      type: 'huggingface_adamw',
      lr: 1e-5,
      eps: 1e-6,
      weight_decay: 0.01,
      parameter_groups: [[[$.no_decay], { weight_decay: 0 }]],
    },
    learning_rate_scheduler: { type: 'linear_with_warmup_share', warmup_share: 0.1 },
    grad_norm: 1.0,
    checkpointer: { keep_most_recent_by_count: 1 },
    run_confidence_checks: false,
  },
}
