PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test test-real lint install

# make run ARGS="--port 8600"
run: $(READY)
	$(BIN)/attn-lab $(ARGS)

test: $(READY)
	$(BIN)/pytest $(ARGS)

test-real: $(READY)
	$(BIN)/pytest -m real $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(READY)

$(READY): requirements.txt pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt -e .
	touch $@
