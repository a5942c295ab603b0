PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install

.PHONY: setup demo test lint

setup: .venv/.setup

.venv/.setup: pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) --quiet --editable '.[test]'
	touch $@

.venv/.lint: .venv/.setup
	$(INSTALL) --quiet --editable '.[test,lint]'
	touch $@

# demo/ is kept between runs, since it may hold labels of your own.
demo: setup
	$(BIN)/samepoint demo demo

# One process more than cores, since tests also wait for servers and disks. numpy's threads would only compete with them.
test: setup
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses $$(($$(getconf _NPROCESSORS_ONLN) + 1)) --dist worksteal

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow examples/parent/Snakefile
	$(BIN)/lint-imports
