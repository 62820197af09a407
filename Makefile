PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test test-old-ocr lint

setup: .venv/.installed

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

demo: setup
	$(BIN)/tapwalk demo

test: setup
	$(BIN)/pytest --numprocesses=3 --dist=loadfile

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
