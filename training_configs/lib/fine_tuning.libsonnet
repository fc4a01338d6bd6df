// What the four fine_tune.jsonnet share. docs/tutorial.md shows one in use.
local environment = import 'environment.libsonnet';

function(task) environment.seeds(13) + {
  // Any archive of the task will do, whole or bundled. Other keys here change the archive's own.
  model: { type: 'from_archive', archive_file: std.extVar('CGLI_MODELS') + '/' + task + '/model.tar.gz' },
  train_data_path: 'train.jsonl',
  validation_data_path: 'dev.jsonl',
  data_loader: { batch_size: 2, shuffle: true },
  trainer: environment.hardware {
    num_epochs: 3,
    optimizer: {
      type: 'huggingface_adamw',
      lr: 5e-4,
      weight_decay: 0.01,
      // A transformer's own weights, which learn only in a model that has no adapters.
      parameter_groups: [[['\\.network\\.(?!.*lora_)'], { lr: 1e-5 }]],
    },
    learning_rate_scheduler: { type: 'linear_with_warmup_share', warmup_share: 0.1 },
    grad_norm: 5.0,
    callbacks: [{ type: 'validate_source' }],
    checkpointer: { keep_most_recent_by_count: 1 },
    run_confidence_checks: false,
  },
}
