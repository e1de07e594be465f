VERSIONED_PYTHON := python$(shell cat .python-version)
PYTHON ?= $(VERSIONED_PYTHON)
CHAPTER ?= index
NOTEBOOKS ?= $(wildcard chapters/*.ipynb)
BIN := .venv/bin
READY := .venv/ready
PYTEST := $(BIN)/pytest -n auto
export GPLIB_CACHE ?= $(CURDIR)/.cache

.PHONY: book test unit-test uncompiled-test notebook-test rerun-test lint release-test refresh lab benchmark

# Each target uses all cores, and some need the one before, so -j changes nothing.
.NOTPARALLEL:

book: $(READY)
	rm -rf _build
	$(BIN)/jupyter-book build . --all -W --keep-going

test: unit-test uncompiled-test notebook-test

# Compiled code checks no bounds, except here.
unit-test: $(READY)
	NUMBA_BOUNDSCHECK=1 $(PYTEST)

uncompiled-test: $(READY)
	NUMBA_DISABLE_JIT=1 $(PYTEST) --dist worksteal tests/test_trees.py tests/test_problems.py tests/test_operators.py

notebook-test: $(READY)
	$(PYTEST) --nbval --nbval-current-env $(NOTEBOOKS)

# Every chapter with few runs, fewer generations and another seed.
rerun-test: $(READY)
	$(PYTEST) --dist worksteal -m rerun tests

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Needs the built book, and chromium, pdflatex and pdftotext on the PATH.
release-test: $(READY)
	$(PYTEST) -m release tests

refresh: $(READY)
	$(BIN)/python chapters/_ext/refresh.py $(NOTEBOOKS)

lab: $(READY)
	$(BIN)/jupyter lab chapters/$(CHAPTER).ipynb

benchmark: $(READY) $(if $(filter operon,$(PEERS)),.venv/operon/ready)
	$(if $(filter gplearn,$(PEERS)),$(BIN)/pip install --quiet -r benchmarks/requirements-gplearn.txt)
	$(BIN)/python -m benchmarks $(ONLY) --peers $(PEERS)

# Operon has no build for Python 3.15.
.venv/operon/ready: benchmarks/requirements-operon.txt
	python3.14 -m venv .venv/operon
	.venv/operon/bin/pip install --quiet -r $<
	touch $@

# An environment of another Python is replaced.
$(BIN)/$(VERSIONED_PYTHON):
	$(PYTHON) -m venv --clear .venv

$(READY): requirements.txt pyproject.toml .python-version | $(BIN)/$(VERSIONED_PYTHON)
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@
