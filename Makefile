# The tests read h5ad files, and h5py has no build for Python 3.15 yet.
PYTHON ?= $(or $(shell command -v python$$(cat .python-version)),python3)
BIN := .venv/bin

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

# uv installs in seconds, where pip searches for minutes for a botocore that suits s3fs and moto.
$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/.has-%: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable ".[$*]"
	touch $@
