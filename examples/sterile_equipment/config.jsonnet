// A story model that tracks whether lab equipment is sterile, in place of TRIP's 20 attributes. From this folder:
//   allennlp train config.jsonnet -s runs/sterile
//   allennlp predict runs/sterile/model.tar.gz dev.jsonl --output-file runs/dev.jsonl --silent
//   cgli score trip runs/dev.jsonl dev.jsonl
//   cgli report runs/dev.jsonl --gold dev.jsonl
//   cgli analyze protocol.md --trip-model runs/sterile/model.tar.gz
// The 48 pairs were written for this example and are model-labelled. They show the format, and are too few to
// make a model to rely on. No piece of equipment is in both files.
local here(path) = std.resolvePath(std.thisFile, path);

// One of TRIP's names, such as 'open', can stand in this list too. Each data file repeats the list in its first
// object, so that it can be reported on without this config.
local attributes = [
  {
    name: 'sterility',
    values: ['contaminated', 'sterile'],
    // An effect, and a precondition that it rules out. Without this key, any two different values clash.
    clashes: [['contaminated', 'sterile']],
  },
];

(import '../../training_configs/trip/cpu.jsonnet') + {
  dataset_reader+: { attributes: attributes },
  validation_dataset_reader+: { attributes: attributes },
  model+: { attributes: attributes },
  train_data_path: here('train.jsonl'),
  validation_data_path: here('dev.jsonl'),
  trainer+: { num_epochs: 8 },
}
