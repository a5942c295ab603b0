PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint

setup: .venv/.setup

.venv/.setup: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[test]'
	touch $@

.venv/.lint: .venv/.setup
	$(BIN)/python -m pip install --quiet --editable '.[test,lint]'
	touch $@

# demo/ is kept between runs, since it may hold labels of your own.
demo: setup
	$(BIN)/samepoint demo demo

test: setup
	$(BIN)/python -m pytest --numprocesses auto --dist worksteal

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow examples/parent/Snakefile
	$(BIN)/lint-imports
