// The plugin gives both variables a default: "data", and the first GPU if there is one.
local name = std.asciiLower(std.stripChars(std.extVar('CGLI_DEVICE'), ' '));
local device = if name == 'cpu' then -1 else if name == 'cuda' then 0 else std.parseInt(std.strReplace(name, 'cuda:', ''));

{
  data(path):: std.extVar('CGLI_DATA') + '/' + path,

  // Trainer settings: mixed precision on a GPU, and full precision on a CPU.
  hardware:: { cuda_device: device, use_amp: device >= 0 },

  seeds(seed):: { random_seed: seed, numpy_seed: seed, pytorch_seed: seed },
}
