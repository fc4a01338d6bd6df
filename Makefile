PYTHON ?= python3
VENV ?= .venv
PYTHONS ?= python3.11 python3.12 python3.13
WAYS ?= pip-wheel pip-git uv-wheel uv-git
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: setup test lint demo bench check-install

setup: $(INSTALLED)

$(INSTALLED): pyproject.toml setup.py constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("error: this needs Python 3.11 or newer. Run make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	$(BIN)/cgli setup
	touch $@

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

demo: setup
	$(BIN)/cgli analyze samples/traybake.md --output runs/demo/traybake.jsonl
	$(BIN)/cgli report runs/demo/traybake.jsonl
	$(BIN)/cgli report runs/demo/traybake.jsonl --output runs/demo/traybake.html
	@echo "The report is runs/demo/traybake.html"

bench: setup
	$(BIN)/python -u benchmarks/propara.py
	$(BIN)/python -u benchmarks/tasks.py
	$(BIN)/python -u benchmarks/whole_analysis.py
	$(BIN)/python -u benchmarks/corpus.py
	$(BIN)/python -u benchmarks/gpu_training.py

check-install:
	for python in $(PYTHONS); do for way in $(WAYS); do \
		scripts/check_install.sh $$python $${way%-*} $${way#*-} || exit 1; \
	done; done
