# Each target sets up what it needs in .venv. Choose the interpreter with PYTHON=.
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11 python3.14 python; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable
BENCHMARKS ?= engine faults query $(if $(DATA),posts summaries confidence analysers interfaces soak) voip

.PHONY: help demo test lint bench kafka postgres

help:
	@echo 'make demo              process the bundled samples and show the results'
	@echo 'make test [ARGS=...]   run the tests, with options for pytest'
	@echo 'make lint              check style, types and imports'
	@echo 'make bench [DATA=dir]  run the benchmarks, or those in BENCHMARKS=...'
	@echo 'make kafka [PORT=N]    run Apache Kafka on 127.0.0.1:9092'
	@echo 'make postgres [PORT=N] run PostgreSQL on 127.0.0.1:5432'

demo: .venv/installed
	$(BIN)/clamor demo

test: .venv/installed-dev
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	for name in $(BENCHMARKS); do \
		$(BIN)/python -m benchmarks $$name $(if $(DATA),--data "$(DATA)") || exit; done

kafka: .venv/installed
postgres: .venv/installed-postgres
kafka postgres:
	@exec $(BIN)/python -m deploy.servers $@ $(if $(PORT),--port $(PORT))

$(BIN)/pip:
	$(if $(PYTHON),,$(error Clamor needs Python 3.11 or later. Install it, or set PYTHON=/path/to/python))
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(INSTALL) '.[$*]'
	@touch .venv/installed $@
