#!/usr/bin/env bash
# Installs the committed tree as a user would, away from the checkout, uses it, and removes it.
# Usage: check_install.sh PYTHON pip|uv wheel|git
set -euo pipefail
python=$1 installer=$2 source=$3
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset CGLI_DATA PYTHONPATH
export ALLENNLP_LOG_LEVEL=ERROR
echo "== $("$python" --version), $installer, from a $source"

"$python" -m venv tools
if [ "$installer" = uv ]; then
  tools/bin/pip install --quiet uv
  export PATH="$work/tools/bin:$PATH"
  uv venv --quiet --python "$python" env
  packages() { uv pip "$1" --quiet --python env/bin/python "${@:2}"; }
  remove=()
else
  "$python" -m venv env
  packages() { env/bin/pip "$1" --quiet "${@:2}"; }
  remove=(--yes)
fi
if [ "$source" = wheel ]; then
  tools/bin/pip wheel --quiet --no-deps --wheel-dir dist "git+file://$checkout"
  package=$(echo dist/*.whl)
else
  package="git+file://$checkout"
fi
# Only torch is pinned, to the tested build. Users get the newest of the rest.
grep '^torch==' "$checkout/constraints.txt" > torch.txt
packages install --constraint torch.txt "$package"
export PATH="$work/env/bin:$PATH"
# Another environment is nearest, and `cgli setup` must not install into that one.
"$python" -m venv --without-pip .venv
unset VIRTUAL_ENV

cgli init project
if cgli analyze project/samples/bread.md 2> before.txt; then exit 1; fi
grep 'cgli setup' before.txt
cgli setup
[ -z "$(find .venv -path '*site-packages/*')" ] || { echo "error: setup installed into .venv" >&2; exit 1; }
cgli doctor
cd project
cgli analyze samples/bread.md -o bread.html
grep -q 'leaves &#34;oven&#34; without power' bread.html
if cgli check samples/traybake.md > findings.txt; then exit 1; fi
grep unused-supply findings.txt
for task in propara trip implicit_references flow; do
  allennlp train "fixtures/$task/experiment.jsonnet" -s "runs/$task" > train.log 2>&1 || { cat train.log; exit 1; }
  HF_HUB_OFFLINE=1 HF_HOME="$work/empty" \
    allennlp predict "runs/$task/model.tar.gz" "fixtures/$task/unseen.jsonl" --output-file out.jsonl --silent
  grep -q format_version out.jsonl
done
cd examples
allennlp train lab_logs.jsonnet -s ../runs/lab --include-package my_plugin > train.log 2>&1 || { cat train.log; exit 1; }
cd ../..

packages uninstall "${remove[@]}" cgli-allennlp
left=$(find env -iname 'cgli_allennlp*' -o -name cgli; env/bin/python -c pass 2>&1)
[ -z "$left" ] || { echo "error: uninstalling left: $left" >&2; exit 1; }
echo "== passed"
