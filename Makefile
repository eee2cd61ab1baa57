PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
BOOKWORM := build/bookworm
NEWEST := build/newest
PEERS := build/peers
EDGE_TESTS := --ignore tests/training --ignore tests/test_manual.py

.PHONY: demo test lint fuzz test-bookworm test-newest demo-bundle bench inputs scale daemon season delivery arm \
	trials estimator mishaps tables home-assistant test-installer schemas segmenter

demo: $(VENV)/.edge
	$(BIN)/edge-capture --dry-run --demo

test: $(VENV)/.all $(BOOKWORM)/.ready
	TFLITE_RUNTIME_PYTHON=$(abspath $(BOOKWORM))/bin/python $(BIN)/pytest -n 2 --dist loadfile

lint: $(VENV)/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# The property tests again, on many new inputs.
fuzz: $(VENV)/.all
	$(BIN)/pytest -n 2 -m hypothesis --hypothesis-profile long

# The edge tests on the two Pi systems' libraries.
test-bookworm: $(BOOKWORM)/.ready
	$(BOOKWORM)/bin/pytest -n 2 --dist loadfile $(EDGE_TESTS)

test-newest:
	python3.13 -m venv $(NEWEST)
	$(NEWEST)/bin/pip install --quiet -e '.[test]'
	$(NEWEST)/bin/pytest -n 2 --dist loadfile $(EDGE_TESTS)

# Benchmarks. docs/results.md says what each shows.
bench: $(VENV)/.edge $(PEERS)/.ready
	$(BIN)/python -m benchmarks.speed $(PEERS)/bin/python

scale: $(VENV)/.all
	$(BIN)/python -m benchmarks.scale

season: $(VENV)/.all
	unshare -rm $(BIN)/python -m benchmarks.season

inputs daemon delivery arm trials estimator mishaps tables: $(VENV)/.all
	$(BIN)/python -m benchmarks.$@

home-assistant: $(VENV)/.all
	$(BIN)/python -m benchmarks.home_assistant --python $(or $(HA_PYTHON),python3.14)

# The shipped weights. The demo's bundle must be made again after the segmenter.
segmenter: $(VENV)/.all
	$(BIN)/edge-train segmenter ../shared/data/masks/wheat --match 'train_*' --start imagenet \
		--steps 28000 --rate 0.006 --photo-share 0.3 --out build/segmenter.tflite
	cp build/segmenter.tflite edge/assets/
	cp build/segmenter.npz training/segmenter/weights.npz

demo-bundle: $(VENV)/.all
	rm -rf build/trial build/demo
	$(BIN)/edge-train simulate build/trial --seed 1
	$(BIN)/edge-train fit build/trial --out build/demo
	cp build/demo/bundle.json build/demo/*.tflite edge/assets/demo/

# Needs root and debootstrap.
test-installer:
	for suite in bookworm trixie; do \
		tests/systemd/install_in_chroot.sh $$suite build/chroot-$$suite || exit; \
	done

schemas: $(VENV)/.edge
	$(BIN)/python -m edge.mqtt.schemas docs/schemas

$(VENV)/.edge: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -e .
	touch $@

$(VENV)/.all: $(VENV)/.edge
	$(BIN)/pip install --quiet -e '.[train,test,lint]'
	touch $@

# What a Bookworm Pi runs. tflite-runtime exists only for Python 3.11; without that, the tests
# that need it skip.
$(BOOKWORM)/.ready: pyproject.toml
	if command -v python3.11; then \
		python3.11 -m venv $(BOOKWORM) && \
		$(BOOKWORM)/bin/pip install --quiet -e '.[test]' tflite-runtime==2.14.0 numpy==1.24.2 \
			'opencv-python-headless<4.12' && \
		$(BOOKWORM)/bin/pip uninstall --quiet --yes ai-edge-litert && touch $@; \
	fi

$(PEERS)/.ready: pyproject.toml
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/pip install --quiet -e . plantcv
	touch $@
