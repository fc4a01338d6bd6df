// CGLI with data augmentation: the gold paragraphs mixed with silver ones, for six epochs.
local propara = import '../lib/propara.libsonnet';

(import 'paper.jsonnet') + {
  train_data_path: propara.train_and_silver,
  trainer+: { num_epochs: 6 },
}
