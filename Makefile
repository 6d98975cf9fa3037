PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check

.PHONY: install article test test-lowest lint studio bench pins

install: .venv/installed

article: install
	$(BIN)/copydesk write examples/brief.yaml --out out

test: lint
	$(BIN)/pytest -q -n auto

test-lowest: .venv-lowest/installed
	.venv-lowest/bin/pytest -q -n auto tests/core tests/graph tests/models tests/service tests/upgrade \
		tests/storage/test_serializer.py tests/test_docs.py

lint: .venv/installed-dev
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deptry langgraph_app
	$(BIN)/python -m langgraph_app.prompts.lint

studio: .venv-studio/installed
	LANGGRAPH_CLI_NO_ANALYTICS=1 LANGGRAPH_NO_VERSION_CHECK=true \
	LANGSMITH_TRACING=$${LANGSMITH_TRACING:-false} \
	.venv-studio/bin/langgraph dev --host 127.0.0.1

bench: install .venv-peer/installed
	$(BIN)/python -m benchmarks.versus --peer .venv-peer/bin/python

# Needs uv. It keeps the pins that still fit; delete constraints.txt first to upgrade them all.
pins:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt

.venv/pyvenv.cfg .venv-studio/pyvenv.cfg .venv-client/pyvenv.cfg .venv-lowest/pyvenv.cfg .venv-peer/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Copydesk needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(@D)

.venv/installed: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(BIN)/python $(PIP) --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python $(PIP) --constraint constraints.txt --editable '.[dev]'
	@touch $@

.venv-studio/installed: pyproject.toml | .venv-studio/pyvenv.cfg
	$(@D)/bin/python $(PIP) --editable '.[studio]'
	@touch $@

# The generator needs an older httpx than ours.
.venv-client/installed: | .venv-client/pyvenv.cfg
	$(@D)/bin/python $(PIP) openapi-python-client==0.29.1
	@touch $@

.venv-lowest/installed: pyproject.toml | .venv-lowest/pyvenv.cfg
	$(@D)/bin/python $(PIP) --editable '.[dev]' \
		$$(sed -nE 's/^ *"(lang[a-z-]+)>=([0-9.]+),.*/\1==\2/p' pyproject.toml)
	@touch $@

.venv-peer/installed: | .venv-peer/pyvenv.cfg
	$(@D)/bin/python $(PIP) gpt-researcher==0.15.1
	@touch $@
