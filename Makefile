PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-system lint

demo: .venv/.has-xlsx
	$(BIN)/tumordask demo

test: .venv/.has-test
	$(BIN)/pytest -q -n auto --maxprocesses 4

# Real clusters, S3, network namespaces and a browser. Tests skip what this machine lacks.
test-system: .venv/.has-test-system
	$(BIN)/pytest -q -m system -rs

lint: .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
