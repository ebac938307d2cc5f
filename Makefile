PYTHON ?= python3
BIN := .venv/bin
SOURCES := pyproject.toml setup.py $(wildcard src/claret/_native/*.pyx src/claret/_native/*.pxi src/claret/_native/*.h)

# The tests start hundreds of interpreters, each of which would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-full test-windows lint docs driver

demo: driver
	$(BIN)/claret demo mandelbrot --output mandelbrot.png $(ARGS)

test: .venv/has-test driver
	$(BIN)/python -m pytest -n 2 $(ARGS)

test-full:
	CLARET_TEST_FULL=1 PYTEST_TIMEOUT=0 $(MAKE) test

test-windows: .venv/has-dev
	.ci/windows $(ARGS)

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: .venv/has-dev
	$(BIN)/mkdocs build --strict

driver: .venv/has-claret
	$(BIN)/python tools/ensure_driver.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Claret needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/has-claret: $(SOURCES) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# Each installation compiles the extension, so one with extras stands for the plain one too.
.venv/has-%: $(SOURCES) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@ .venv/has-claret
