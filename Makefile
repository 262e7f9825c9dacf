# OpenCC and ONNX Runtime have no wheels for a later Python than that of .python-version.
PYTHON ?= $(or $(shell command -v python$$(cat .python-version)),python3)
KGBUILD_DATA ?= ../shared/data
TEST_EXTRA ?= test
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# Test builds are tiny, and more threads would only compete with the other test processes.
# A third process uses the cores while tests wait for the disk, a server or a timeout.
# In file order, the long accuracy tests start first and the short unit tests fill the end.
PYTEST := POLARS_MAX_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest \
	--numprocesses 3 --dist loadfile --no-loadscope-reorder
ALIGN := $(KGBUILD_DATA)/alignment
FRENCH := $(KGBUILD_DATA)/languages

.PHONY: demo test test-fast lint benchmarks models

demo: .venv/installed
	$(BIN)/kgbuild demo

test: .venv/with-$(TEST_EXTRA)
	$(BIN)/python tests/compile_kernels.py
	$(PYTEST) $(PYTEST_OPTIONS)

test-fast: .venv/with-test
	$(PYTEST) tests/unit $(PYTEST_OPTIONS)

lint: .venv/with-ci
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

benchmarks: .venv/with-bench
	$(BIN)/python -m benchmarks $(GROUPS)

# Refit the bundled models. `output` must hold the real build: see docs/architecture.md.
# The aligner reads what placement's model says of an article, so build and run this twice.
models: .venv/with-encoder
	$(BIN)/python tools/fit_watlink.py output
	$(BIN)/kgbuild train-placement $(KGBUILD_DATA)/placement/train.tsv tools/labels/placement-*.tsv \
		--model kgbuild/hypernyms/data/placement.json
	$(BIN)/kgbuild train $(ALIGN)/sample-train.tsv $(ALIGN)/train.tsv tools/labels/alignment.tsv \
		--model kgbuild/align/data/model.json --encoder Xenova/all-MiniLM-L6-v2
	$(BIN)/kgbuild build --wordnet $(FRENCH)/omw-fr-nouns.xml.xz \
		--wikipedia $(FRENCH)/frwiki-leads.xml.xz --output output/french
	$(BIN)/python tools/fit_general_aligner.py output $(ALIGN)/train.tsv output/french $(FRENCH)/fr-train.tsv
	$(BIN)/python tools/fit_paper.py output $(ALIGN)/train.tsv
	$(BIN)/python tools/fit_wikifier.py output
	$(BIN)/python -m tools.fit_annotator output $(KGBUILD_DATA) output/annotator-vectors
	$(BIN)/python tools/fit_places.py output output/french
	$(BIN)/python tools/fit_reconciliation.py output $(KGBUILD_DATA)/reconcile/labels-dev.jsonl.xz \
		$(KGBUILD_DATA)/reconcile/tables-dev.jsonl.xz

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q kgbuild
	touch $@

# One stamp for each extra of pyproject.toml. Few of the extras' modules are ever imported, so they
# are compiled on import.
unexport PYTHONDONTWRITEBYTECODE
.venv/with-%: pyproject.toml | $(BIN)/python
	$(INSTALL) --no-compile --editable '.[$*]'
	touch $@
