// SQuAD 2.0 pretraining with allennlp-models. Give the archive to CGLI as model.transformer.name.
// The toolkit names the transformer in two places. To change it, import this file and set `transformer`.
local environment = import '../lib/environment.libsonnet';

local squad = 'https://rajpurkar.github.io/SQuAD-explorer/dataset/';

environment.seeds(13) + {
  transformer:: 'FacebookAI/roberta-large',

  dataset_reader: { type: 'transformer_squad', transformer_model_name: $.transformer },
  train_data_path: squad + 'train-v2.0.json',
  validation_data_path: squad + 'dev-v2.0.json',
  vocabulary: { type: 'empty' },
  model: { type: 'transformer_qa', transformer_model_name: $.transformer },
  data_loader: { batch_sampler: { type: 'bucket', batch_size: 8 } },
  trainer: environment.hardware {
    use_amp: self.cuda_device >= 0,
    num_epochs: 2,
    num_gradient_accumulation_steps: 4,
    optimizer: { type: 'huggingface_adamw', lr: 1.5e-5, weight_decay: 0.01 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 500 },
    grad_norm: 1.0,
    validation_metric: '+per_instance_f1',
  },
}
