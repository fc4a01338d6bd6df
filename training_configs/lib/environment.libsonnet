// The plugin gives both variables a default: "data", and the first GPU if there is one.
local device = std.parseInt(std.extVar('CGLI_DEVICE'));

{
  data(path):: std.extVar('CGLI_DATA') + '/' + path,

  // Trainer settings: mixed precision on a GPU, and full precision on a CPU.
  hardware:: { cuda_device: device, use_amp: device >= 0 },

  seeds(seed):: { random_seed: seed, numpy_seed: seed, pytorch_seed: seed },
}
