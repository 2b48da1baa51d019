PYTHON ?= python3
BIN := .venv/bin

.PHONY: example test lint bench

example: .venv/.core
	$(BIN)/python examples/generate.py
	$(BIN)/basketry discover examples/synthetic_orders.csv --basket Order --item Product \
		--where "Quantity > 0"

test: .venv/.dev
	$(BIN)/pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.bench
	$(BIN)/python -m benchmarks $(ARGS)

.venv/.core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade "pip>=25.1"
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev .venv/.bench: .venv/.%: .venv/.core
	$(BIN)/python -m pip install --quiet --editable ".[html,pandas,plot,spark,xlsx]" --group $*
	touch $@
