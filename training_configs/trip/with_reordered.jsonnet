// Also learns from the reordered variants of the same stories. A story's family stays on one side of the split.
local environment = import '../lib/environment.libsonnet';

(import 'cpu.jsonnet') + {
  train_data_path+: { file: [super.file, environment.data('trip/dev.with_reordered.csv')] },
}
