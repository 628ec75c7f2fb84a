PYTHON ?= python3
BIN := .venv/bin
ARGS ?= -m fs=mrmr,cfs classifier=lda,mlp

.PHONY: run ui report test lint bench bundle setup

run: setup
	$(BIN)/python src/run.py $(ARGS)

ui report: setup
	$(BIN)/fsbench $@

test: .venv/dev-installed
	$(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: setup
	PYTHON=$(BIN)/python benchmarks/peers/setup.sh
	$(BIN)/python benchmarks/selector_speed.py

# The results that `fsbench import path=synthetic` loads. An interrupted run resumes.
SELECTORS = $(shell ls conf/fs | sed 's/.yaml//' | paste -sd, -)
STUDIES ?= synthetic_recovery
SCRATCH := tracking.uri=sqlite:///mlruns/bundle/mlflow.db
bundle: setup
	for study in $(STUDIES); do $(BIN)/fsbench run study=$$study fs=$(SELECTORS) $(SCRATCH) || exit; done
	$(BIN)/fsbench export output=src/fsbench/bundles/synthetic $(SCRATCH)
	rm -r mlruns/bundle

setup: .venv/installed

INSTALL := $(if $(shell command -v uv),uv pip install --compile-bytecode --python $(BIN)/python,$(BIN)/python -m pip install --disable-pip-version-check) --quiet

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/dev-installed: .venv/installed
	$(INSTALL) --editable ".[dev]"
	touch $@
