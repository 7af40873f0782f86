PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint

run: .venv/requirements.installed
	$(BIN)/python -m compileall -q scripts
	$(BIN)/housesweep run $(ARGS)

test: .venv/requirements-dev.installed lint
	$(BIN)/python -m compileall -q scripts
	$(BIN)/pytest -n auto --dist loadfile $(ARGS)

lint: .venv/requirements-dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/python:
	$(PYTHON) -m venv .venv

# Without bytecode, each import of the libraries takes three times as long.
.venv/requirements.installed: envs/requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --compile -r $<
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

.venv/requirements-dev.installed: envs/requirements-dev.txt .venv/requirements.installed
	$(BIN)/pip install --quiet --compile -r $<
	touch $@
