// The plugin gives both variables a default, "data" and the first GPU if there is one, and the device as a number.
local device = std.parseInt(std.extVar('CGLI_DEVICE'));

{
  data(path):: std.extVar('CGLI_DATA') + '/' + path,

  // Trainer settings. For our own models, the plugin turns mixed precision off if the trainer ends up on a CPU.
  hardware:: { cuda_device: device, use_amp: true },

  seeds(seed):: { random_seed: seed, numpy_seed: seed, pytorch_seed: seed },
}
