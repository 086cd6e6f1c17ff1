# Needs only Python 3.11 or newer. Everything else is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

# Without compiled files, each worker process spends seconds compiling the same libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test quick lint install

run: $(READY)
	$(BIN)/knockon run

test: $(READY)
	$(BIN)/pytest --numprocesses auto --dist worksteal

quick: $(READY)
	$(BIN)/pytest --numprocesses auto --dist worksteal -m 'not slow and not opt_in'

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/pyright

install: $(READY)

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Knockon needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable '.[dev]'
	touch $@
