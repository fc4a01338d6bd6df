#!/usr/bin/env bash
# Runs a smoke test of this checkout on the lowest or the newest libraries that pyproject.toml allows.
# Usage: check_versions.sh PYTHON lowest|newest [pytest's arguments, in place of the smoke test]
set -euo pipefail
python=$1 versions=$2
shift 2
[[ $versions =~ ^(lowest|newest)$ ]] || { echo "error: choose lowest or newest, not $versions" >&2; exit 2; }
command -v uv > /dev/null || { echo "error: this needs uv. Install it with 'pip install uv'." >&2; exit 2; }
cd "$(dirname "$0")/.."
unset PYTHONPATH
# The environment stays, so that a failure can be looked into.
env=$PWD/runs/versions/$versions
uv venv --quiet --clear --python "$python" "$env"
packages() { uv pip "$1" --python "$env/bin/python" "${@:2}"; }

# Each lower bound becomes a pin, so one that cannot be installed beside the others is an error.
"$python" - "$versions" > "$env/requirements.txt" <<'END'
import pathlib, sys, tomllib
project = tomllib.loads(pathlib.Path("pyproject.toml").read_text())["project"]
extras = [one for name, listed in project["optional-dependencies"].items() if name != "dev" for one in listed]
for one in project["dependencies"] + extras:
    print(one.replace(">=", "==") if sys.argv[1] == "lowest" else one)
END
packages install --quiet --requirements "$env/requirements.txt"
packages install --quiet --no-deps --editable .
packages freeze --exclude-editable > "$env/versions.txt"
packages install --quiet --constraint "$env/versions.txt" pytest hypothesis psutil
echo "== $("$python" --version), the $versions versions, as listed in $env/versions.txt"
grep -E '^(numpy|spacy|torch|transformers|typer)==' "$env/versions.txt"

# Between them, these use every library: reading, each model, int8, training, scoring, the server and Ray.
smoke=(
  tests/test_compatibility.py
  tests/documents/test_formats.py
  tests/io/test_text_files.py
  tests/checks/test_config.py
  tests/propara/test_spreadsheets.py
  tests/modules/encoders/test_shared_pass.py
  tests/host/features/test_archives.py
  tests/host/test_toolkit.py::test_toolkit_modules_load_pretrained_weights
  'tests/host/test_toolkit.py::test_transformer_classifier_trains_and_predicts[pretrained_transformer]'
  'tests/host/test_commands.py::test_every_scheduler_recovers_to_the_weights_of_an_unbroken_run[cosine]'
  tests/host/test_commands.py::test_sparse_gradients_have_a_norm
  tests/host/test_distributed.py::test_two_processes
  tests/analysis/test_bundled_models.py::test_the_samples
  tests/serving/test_server.py::test_every_documented_example_works
  tests/analysis/test_command.py::test_ray_gives_the_same_results_and_survives_a_killed_worker
)
[ $# -gt 0 ] || set -- "${smoke[@]}"
"$env/bin/cgli" --help > /dev/null
"$env/bin/cgli" setup
"$env/bin/pytest" --quiet "$@"
echo "== passed"
