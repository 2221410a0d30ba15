PYTHON ?= python3
VENV ?= .venv
SOURCE = demo
export SOURCE
export ORT_DISABLE_TELEMETRY = 1
# A sourced ROS installation would mix its libraries with those of the wheels.
unexport PYTHONPATH AMENT_PREFIX_PATH LD_LIBRARY_PATH RMW_IMPLEMENTATION

PIP = $(VENV)/bin/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo setup test

demo: $(VENV)/.demo
	@$(VENV)/bin/fer demo --source "$$SOURCE"

setup: $(VENV)/.dev

test: setup
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/python -m pytest

$(VENV)/.demo: setup.py
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null \
		|| { echo "fer_ros needs Python 3.10 or newer: make PYTHON=/path/to/python3"; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null \
		|| { echo "This Python cannot make environments: sudo apt install python3-venv"; exit 1; }
	@echo "Installing packages into $(VENV); this takes a minute or two, once."
	@$(PYTHON) -m venv $(VENV)
	@$(PIP) --editable '.[ros]'
	@touch $@

$(VENV)/.dev: $(VENV)/.demo fer_ros/media/definitions.py
	$(PIP) --editable '.[ros,test,dev]'
	$(VENV)/bin/python scripts/build_messages.py
	@touch $@
