PYTHON ?= python3
# PyTorch's own index of CPU builds. `make run TORCH_INDEX=` keeps to pip's usual index.
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu

BIN := .venv/bin
APP := .venv/.has-app
TOOLS := .venv/.has-tools
SCRIPT_TOOLS := node_modules/.has-tools

.PHONY: run install test test-slow test-real test-installed bench lint

# Only these two ask PyTorch's index, so the checks need no host but pip's usual one.
run install: CPU_BUILDS = $(TORCH_INDEX)

# make run ARGS="--port 8600"
run: $(APP)
	$(BIN)/attn-lab $(ARGS)

install: $(TOOLS)

# A file stays in one process and the files in their order, so each server starts only once there.
test: $(TOOLS)
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

test-slow: $(TOOLS)
	$(BIN)/pytest -n auto --maxprocesses 4 -m slow $(ARGS)

test-real: $(TOOLS)
	$(BIN)/pytest -m real $(ARGS)

test-installed: $(TOOLS)
	$(BIN)/pytest -m installed $(ARGS)

# make bench ARGS="keystroke recording"
bench: $(TOOLS)
	$(BIN)/python -m benchmarks $(ARGS)

lint: $(TOOLS) $(SCRIPT_TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npm run --silent check

# On Linux, pip's usual torch is the CUDA build: several GB that are of no use without a GPU.
# `timeout` also bounds the name look-up, which a socket's own limit does not.
define prefer_cpu_torch
if [ "$$(uname -s)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1; then \
  echo "No NVIDIA GPU here, so trying torch's CPU build from $(CPU_BUILDS)"; \
  timeout 5 $(BIN)/python -c "import sys, urllib.request as web; web.urlopen(sys.argv[1])" \
    "$(CPU_BUILDS)/torch/" 2>/dev/null \
  && $(BIN)/pip install --no-deps --retries 1 --index-url "$(CPU_BUILDS)" \
    "$$(grep '^torch==' requirements.txt)" \
  || echo "It cannot be had from there. Taking pip's usual torch, which may be several GB."; \
fi
endef

$(APP): requirements.txt pyproject.toml
	@[ "$$(uname -sm)" != "Darwin x86_64" ] \
	  || { echo "Attention Lab needs torch 2.13 or later, and Intel Macs have none after 2.2."; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(if $(CPU_BUILDS),$(prefer_cpu_torch))
	$(BIN)/pip install -r requirements.txt -e .
	touch $@

$(TOOLS): $(APP) requirements-dev.txt
	$(BIN)/pip install -r requirements-dev.txt
	touch $@

$(SCRIPT_TOOLS): package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@
