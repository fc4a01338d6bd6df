PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: setup test lint demo bench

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

demo: export ALLENNLP_LOG_LEVEL = WARNING
demo: setup
	$(BIN)/allennlp train fixtures/propara/demo.jsonnet --serialization-dir runs/demo --force
	$(BIN)/allennlp predict runs/demo/model.tar.gz fixtures/propara/unseen.jsonl --output-file runs/demo/unseen.jsonl --silent
	$(BIN)/cgli report runs/demo/unseen.jsonl

bench: setup
	$(BIN)/python -u benchmarks/propara.py
