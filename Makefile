PYTHON ?= python3
VENV ?= .venv
PEERS ?= .venv-peers
DATA ?= ../shared/data
CLIPS ?= $(sort $(wildcard $(DATA)/clips/*.mkv))
EMPTY_CLIP ?= $(DATA)/clips/bottle-detection.mp4
INTEL ?= $(DATA)/teachers/emotions-recognition-retail-0003.xml
YUNET ?= $(DATA)/yunet/face_detection_yunet_2023mar.onnx
SOURCE = demo
export SOURCE
export ORT_DISABLE_TELEMETRY = 1
# A sourced ROS installation would mix its libraries with those of the wheels.
unexport PYTHONPATH AMENT_PREFIX_PATH LD_LIBRARY_PATH RMW_IMPLEMENTATION

PIP = $(VENV)/bin/python -m pip install --quiet --disable-pip-version-check

.PHONY: bench demo setup test

demo: $(VENV)/.demo
	@$(VENV)/bin/fer demo --source "$$SOURCE"

setup: $(VENV)/.dev

test: setup
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/python -m pytest

bench: export OPENBLAS_NUM_THREADS = 1
bench: export OPENCV_FOR_THREADS_NUM = 1
bench: setup $(PEERS)/.ready
	$(if $(CLIPS),,$(error Name the clips and the peers' models: see docs/performance.md))
	$(VENV)/bin/python -m benchmarks.side_by_side $(CLIPS) --peers $(PEERS) --yunet $(YUNET) --intel $(INTEL)
	$(VENV)/bin/python -m benchmarks.speed $(firstword $(CLIPS)) $(EMPTY_CLIP)
	$(VENV)/bin/python -m benchmarks.node $(firstword $(CLIPS))

# Without its own list, `fer` leaves out PyTorch, which only its optional detector needs.
$(PEERS)/.ready:
	for name in mediapipe fer; do \
		$(PYTHON) -m venv $(PEERS)/$$name && $(PEERS)/$$name/bin/pip install -q --no-deps fer==25.10.3; \
	done
	$(PEERS)/mediapipe/bin/pip install -q --no-warn-conflicts mediapipe==0.10.21 ai-edge-litert
	$(PEERS)/mediapipe/bin/pip install -q --no-deps openvino # without its telemetry
	$(PEERS)/fer/bin/pip install -q --no-warn-conflicts tensorflow-cpu 'opencv-python-headless<5' \
		'setuptools<81' pillow requests tqdm
	@touch $@

$(VENV)/.demo: setup.py
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null \
		|| { echo "fer_ros needs Python 3.10 or newer: make PYTHON=/path/to/python3"; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null \
		|| { echo "This Python cannot make environments: sudo apt install python3-venv"; exit 1; }
	@echo "Installing packages into $(VENV); this takes a minute or two, once."
	@$(PYTHON) -m venv $(VENV)
	@$(PIP) --editable '.[ros]'
	@touch $@

$(VENV)/.dev: $(VENV)/.demo fer_ros/messages/definitions.py
	$(PIP) --editable '.[ros,test,dev]'
	$(VENV)/bin/python scripts/build_messages.py
	@touch $@
