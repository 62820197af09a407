PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup sites temporal demo docs test test-all test-old-ocr lint

setup: .venv/.installed

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q agent plugins
	touch $@

# Web apps that the browser's tests and benchmark run against. Without them, those tests skip.
sites: .venv/sites/monaco .venv/sites/todomvc

.venv/sites/monaco: PACKAGE = monaco-editor@0.52.2
.venv/sites/monaco: PART = package/min
.venv/sites/todomvc: PACKAGE = todomvc@0.1.1
.venv/sites/todomvc: PART = package/examples/vue
.venv/sites/%:
	mkdir -p $@.part
	cd $@.part && tar -xzf "$$(npm pack --silent $(PACKAGE))" $(PART)
	mv $@.part/$(PART) $@ && rm -r $@.part

# Temporal's own command line, whose development server the tests of `tapwalk worker` run against.
temporal: .venv/temporal

.venv/temporal: | setup
	micromamba create --yes --quiet --prefix $(CURDIR)/$@ --channel conda-forge temporalio-cli

demo: setup
	$(BIN)/tapwalk demo

docs: setup
	$(BIN)/python -m tools.commands > docs/commands.md

# The example plugin goes into a folder of its own, so that only its test sees it.
.venv/example: .venv/.installed $(wildcard plugins/example/*.*)
	rm -rf $@ && $(BIN)/pip install --quiet --no-deps --target $@ ./plugins/example

# In the order of their names, the slow files come first and no worker is left with one at the end.
PYTEST := $(BIN)/pytest --numprocesses=4 --dist=loadfile --no-loadscope-reorder

# Each commit has its own slice of the long tests, so that all of them get their turn.
SEED ?= $(shell git rev-parse --short HEAD 2>/dev/null)

test: setup .venv/example
	$(PYTEST) --slice=$(SEED)

test-all: setup .venv/example
	$(PYTEST)

# rapidocr-onnxruntime brings another build of OpenCV, so it gets an environment of its own.
test-old-ocr:
	$(PYTHON) -m venv .venv/old-ocr
	.venv/old-ocr/bin/pip install --quiet --editable '.[rapidocr-onnxruntime]' hypothesis pytest pytest-timeout
	.venv/old-ocr/bin/pytest tests/vision/test_engines.py -k 'onnxruntime and not missing'

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
