// ProPara's files. The TSV grids have the prompts, which the JSON ones lack.
local environment = import 'environment.libsonnet';

local file(name) = environment.data('propara/' + name);

{
  train: file('grids.v1.train.tsv'),
  dev: file('grids.v1.dev.tsv'),
  // Only the held-out files' text is used: to drop silver paragraphs that share a prompt or a sentence.
  train_and_silver: { gold: $.train, silver: file('silver.json'), held_out: [$.dev, file('grids.v1.test.tsv')] },
}
