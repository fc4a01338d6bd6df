// Each commit is listed under its model's name, so an override of `name` never gets another model's commit.
local commits = {
  'cross-encoder/ms-marco-MiniLM-L2-v2': '1b5cd67b15209f24824c50370e0397743aa9b787',
  'cross-encoder/ms-marco-MiniLM-L6-v2': '233902d25c440f23af6f7d6e94d2946bac0bee0a',
  'cross-encoder/nli-deberta-v3-base': '6c749ce3425cd33b46d187e45b92bbf96ee12ec7',
  'deepset/tinyroberta-squad2': '12b287c9df677e28b07f0a023850dba68c997dbf',
  'FacebookAI/roberta-large': '722cf37b1afa9454edce342e7895e588b6ff1d59',
  'openai-community/gpt2': '607a30d783dfa663caf39e06633721c8d4cfcd7e',
  'openai-community/openai-gpt': '1e0d4f3028acbffb47fe933cea64619c5ec1a002',
};

function(name) { name: name, revision: commits }
