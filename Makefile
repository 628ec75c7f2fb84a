PYTHON ?= python3
BIN := .venv/bin
ARGS ?= -m fs=mrmr,cfs classifier=lda,mlp

.PHONY: run ui report test lint bench setup

run: setup
	$(BIN)/python src/run.py $(ARGS)

ui report: setup
	$(BIN)/fsbench $@

test: setup
	$(BIN)/pytest -q -n auto --dist worksteal

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: setup
	PYTHON=$(BIN)/python benchmarks/peers/setup.sh
	$(BIN)/python benchmarks/selector_speed.py

setup: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@
