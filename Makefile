PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test test-real test-installed bench lint install

# make run ARGS="--port 8600"
run: $(READY)
	$(BIN)/attn-lab $(ARGS)

test: $(READY)
	$(BIN)/pytest $(ARGS)

test-real: $(READY)
	$(BIN)/pytest -m real $(ARGS)

test-installed: $(READY)
	$(BIN)/pytest -m installed $(ARGS)

# make bench ARGS="keystroke recording"
bench: $(READY)
	$(BIN)/python -m benchmarks $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(READY)

$(READY): requirements.txt pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt -e .
	touch $@
