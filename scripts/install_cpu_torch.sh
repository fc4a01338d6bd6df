#!/usr/bin/env bash
# Installs the CPU build of the pinned torch if one can be had. Otherwise the usual build comes with the rest.
# Usage, in the checkout: install_cpu_torch.sh PYTHON
set -u
python=$1 pin=$(grep '^torch==' constraints.txt)

"$python" -m pip install --quiet --no-deps "$pin+cpu" 2>/dev/null && exit
# pip's own sources seldom have that build, and uv knows where PyTorch publishes it.
"$python" -m pip install --quiet uv &&
  "$python" -m uv pip install --python "$python" --no-deps --torch-backend cpu "$pin" && exit
echo "No CPU build of $pin could be had, so the usual one is installed." >&2
