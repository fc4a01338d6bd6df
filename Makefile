PYTHON ?= python3
VENV ?= .venv
PYTHONS ?= python3.11 python3.12 python3.13
WAYS ?= pip-wheel pip-git uv-wheel uv-git
# The CUDA build of torch takes gigabytes. `make setup TORCH=default` takes it even with no GPU.
TORCH ?= $(if $(shell command -v nvidia-smi),default,cpu)
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

# What `make test-quick` runs: it trains nothing, and needs no network, browser or shared data.
QUICK := tests/documents tests/io/test_json_lines.py tests/io/test_text_files.py tests/checks \
	tests/modules/crf tests/propara/test_decoding.py tests/propara/test_formats.py tests/propara/test_scoring.py \
	tests/trip/test_formats_and_scores.py tests/flow/test_data.py tests/report/test_writers.py \
	tests/report/test_stored.py tests/serving/test_server.py --ignore tests/checks/test_pre_commit.py
# tests/conftest.py puts the slowest files first.
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

.PHONY: setup style types lint pytest test test-quick docs demo bench check-gpu check-install check-lowest check-newest

setup: $(INSTALLED)

$(INSTALLED): pyproject.toml setup.py constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("error: this needs Python 3.11 or newer. Run make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	[ $(TORCH) != cpu ] || scripts/install_cpu_torch.sh $(BIN)/python
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	$(BIN)/cgli setup
	touch $@

style: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

types: setup
	$(BIN)/mypy
	$(BIN)/lint-imports

lint: style types

# Where Python may not write bytecode, as in many containers, each process would compile the package again.
pytest: setup
	$(BIN)/python -m compileall -q cgli_allennlp
	$(PYTEST) --durations 15

# mypy uses one core, so the tests start beside it.
test: style
	$(MAKE) --jobs 2 --no-print-directory types pytest

test-quick: style
	$(PYTEST) $(QUICK)

docs: setup
	$(BIN)/python scripts/make_reference.py

demo: setup
	$(BIN)/cgli analyze samples/traybake.md --output runs/demo/traybake.jsonl
	$(BIN)/cgli report runs/demo/traybake.jsonl
	$(BIN)/cgli report runs/demo/traybake.jsonl --output runs/demo/traybake.html
	@echo "The report is runs/demo/traybake.html"

bench: setup
	$(BIN)/python -u benchmarks/propara_speed.py
	$(BIN)/python -u benchmarks/propara.py
	$(BIN)/python -u benchmarks/tasks.py
	$(BIN)/python -u benchmarks/whole_analysis.py
	$(BIN)/python -u benchmarks/checking.py
	$(BIN)/python -u benchmarks/corpus.py
	$(BIN)/python -u benchmarks/gpu_training.py

# With CGLI_DEVICE set, the doctor fails unless a model runs on a GPU.
check-gpu: export CGLI_DEVICE = cuda
check-gpu: export HF_HUB_OFFLINE = 1
check-gpu: setup
	$(BIN)/cgli doctor
	$(BIN)/pytest -m gpu
	$(BIN)/python -u benchmarks/device_speeds.py

check-install:
	for python in $(PYTHONS); do for way in $(WAYS); do \
		scripts/check_install.sh $$python $${way%-*} $${way#*-} || exit 1; \
	done; done

check-lowest check-newest:
	scripts/check_versions.sh $(PYTHON) $(@:check-%=%)
