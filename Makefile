# Needs only Python 3.11 or newer. Everything else is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable '.[dev]'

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
	@# With no NVIDIA driver, torch's CPU build spares gigabytes. Whoever has an index of their own keeps to it.
	{ ! command -v nvidia-smi >/dev/null && ! { env; $(BIN)/python -m pip config list; } | grep -Eqi 'index.url|^UV_.*INDEX' \
		&& $(INSTALL) --torch-backend cpu 2>/dev/null; } || $(INSTALL)
	touch $@
