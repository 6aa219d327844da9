PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo quick test lint bench gallery dev pango

demo: .venv/.runtime pango
	$(BIN)/reportgen build configs/tumour.yaml

quick: dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile -q -m 'not slow and not server' $(ARGS)

# By file, so that each server and each installation is set up once.
test: dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

bench: dev
	$(BIN)/python -m benchmarks.run $(ARGS)

gallery: .venv/.runtime pango
	$(BIN)/python scripts/gallery.py

dev: .venv/.dev pango

pango: .venv/.runtime
	@sh scripts/install-pango.sh $(BIN)/python

$(BIN)/pip:
	@echo "Making the virtual environment .venv"
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.dev: .venv/.runtime
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@
