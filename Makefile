PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-all lint setup lock bench bench-repair bench-diagnosis bench-service

demo: setup
	$(BIN)/parkmend demo

test: setup
	$(BIN)/pytest -q -n 3 --dist loadfile -m "not thorough"

test-all: setup
	$(BIN)/pytest -q -n 3 --dist loadfile

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(BIN)/python -m sandbox.benchmarks.speed

bench-repair: setup
	$(BIN)/python -m sandbox.benchmarks.repair
	$(BIN)/python -m sandbox.benchmarks.repair --given-before
	$(BIN)/python -m sandbox.benchmarks.replay

bench-diagnosis: setup
	$(BIN)/python -m sandbox.benchmarks.diagnosis
	$(BIN)/python -m sandbox.benchmarks.patrol

bench-service: setup
	$(BIN)/python -m sandbox.benchmarks.service

setup: .venv/ready
	@$(BIN)/python -m tools.browser.install

.venv/ready: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements.lock -e '.[dev]'
	touch $@

lock:
	uv pip compile --quiet --no-header --no-annotate --extra dev pyproject.toml -o requirements.lock
