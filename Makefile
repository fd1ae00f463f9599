PYTHON ?= python3
BIN := .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet

.PHONY: demo test test-system lint

demo: .venv/.has-xlsx
	$(BIN)/tumordask demo

test: .venv/.has-test
	$(BIN)/pytest -q -n auto --maxprocesses 4

# Real clusters, S3, network namespaces, a browser and new environments.
# Tests skip what this machine lacks.
test-system: .venv/.has-test-system
	$(BIN)/pytest -q -m system -rs

lint: .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(BIN)/uv: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv

# pip searches for many minutes for a botocore that suits both s3fs and moto.
.venv/.has-test-system: INSTALL = $(BIN)/uv pip install --quiet --python $(BIN)/python
.venv/.has-test-system: | $(BIN)/uv

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable ".[$*]"
	touch $@
