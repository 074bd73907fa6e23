# `make demo` and `make test` set up a fresh Debian machine, as root or with sudo.
# Python packages go into .venv, at the versions in constraints.txt.

PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv pip
EXTRAS := train,dev

DEMO_PACKAGES := build-essential ca-certificates flite gcc-arm-none-eabi \
	libnewlib-arm-none-eabi libportaudio2 python3-dev python3-venv
TRAIN_PACKAGES := $(DEMO_PACKAGES) espeak-ng
TEST_PACKAGES := $(TRAIN_PACKAGES) ccache clang-format clang-tidy ffmpeg wamerican
TEST_PACKAGES += clang gcc-riscv64-unknown-elf gcc-xtensa-lx106
TEST_PACKAGES += gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-system-arm qemu-user
TEST_PACKAGES += chromium chromium-driver
TEST_PACKAGES += libasound2-plugins pulseaudio pulseaudio-utils

INSTALL_INPUTS := pyproject.toml constraints.txt $(wildcard firmware/engine/* host_tools/extension/*.*)
INSTALL_INPUTS += setup.py firmware/lamp/light.c firmware/lamp/light.h $(wildcard host_tools/webassembly/*.*)

.PHONY: demo model test test-platforms lint setup setup-demo setup-train setup-wheels lock wheels release
.NOTPARALLEL:

demo: setup-demo
	$(BIN)/wakelamp build
	$(BIN)/wakelamp emulate examples/robert.flac

# The tests run in two halves, side by side. The linters go before the shorter one.
FIRST_TESTS := tests/firmware tests/benchmarks

# The tests compile the same C, and start the same Python, many times over. Each half has one core.
test: export PATH := /usr/lib/ccache:$(PATH)
test: export CCACHE_NOHASHDIR := 1
test: export PYTHONDONTWRITEBYTECODE :=
test: export OPENBLAS_NUM_THREADS := 1
test: export NUMBA_OPT := 0
test: setup
	($(MAKE) --no-print-directory lint && $(BIN)/pytest $(FIRST_TESTS)) & first=$$!; \
	$(BIN)/pytest $(addprefix --ignore=,$(FIRST_TESTS)); second=$$?; \
	wait $$first && exit $$second

# A model from random weights, in build/model. If it is stopped, it goes on from where it was.
# DATA names any folders, as in DATA='--corpus speech --noise noise --rooms rooms', and RECIPE any
# more options of `wakelamp pretrain`. Each choice of those has an encoder folder of its own.
model: ENCODER = build/encoder-$(firstword $(shell echo $(DATA) $(RECIPE) | cksum))
model: setup-train
	test -e $(ENCODER)/model.json || $(BIN)/wakelamp pretrain --out $(ENCODER) --pinned \
		--steps 45000 --batch-seconds 216 $(DATA) $(RECIPE)
	$(BIN)/wakelamp train --out build/model --base $(ENCODER) --force $(DATA)

# The wheels under QEMU and Wine, and ESPHome.
test-platforms: setup setup-wheels
	@.ci/apt-install git libstdc++6-arm64-cross wine wine64
	$(BIN)/pytest tests/platforms

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(MAKE) --no-print-directory -f firmware/lint.mk
	clang-format --dry-run --Werror components/*/*.h components/*/*.cpp firmware/arduino/*.ino examples/fan/*.c \
		tests/components/*.cpp

wheels: setup-wheels
	rm -rf dist
	$(BIN)/python -m wheels dist

# dist/ has no lamp.toml, so the firmware is the default lamp's.
release: wheels
	cd dist && ../$(BIN)/wakelamp build
	cd dist && mv build/firmware/lamp.uf2 build/firmware/lamp.elf build/firmware/CREDITS.txt .
	rm -r dist/build
	cp LICENSE dist
	cd dist && sha256sum * > SHA256SUMS

setup-demo:
	@.ci/apt-install $(DEMO_PACKAGES)
	@$(MAKE) --no-print-directory .venv/demo.done

setup:
	@.ci/apt-install $(TEST_PACKAGES)
	@$(MAKE) --no-print-directory .venv/all.done

setup-train:
	@.ci/apt-install $(TRAIN_PACKAGES)
	@$(MAKE) --no-print-directory .venv/train.done

setup-wheels: setup-demo
	$(UV) install --python .venv --constraint constraints.txt --requirements pyproject.toml --extra wheels

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit(\
		"Wakelamp needs Python 3.11 or newer. Install one, and name it: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv

# Installing again compiles the engine again.
INSTALL := $(UV) install --python .venv --constraint constraints.txt --reinstall-package wakelamp

.venv/demo.done: $(INSTALL_INPUTS) | $(BIN)/uv
	$(INSTALL) --editable .
	@touch $@

.venv/train.done: $(INSTALL_INPUTS) | $(BIN)/uv
	$(INSTALL) --editable '.[train]'
	@touch $@ .venv/demo.done

.venv/all.done: $(INSTALL_INPUTS) | $(BIN)/uv
	$(INSTALL) --editable '.[$(EXTRAS)]'
	@touch $@ .venv/train.done .venv/demo.done

# Keeps the versions that still fit pyproject.toml. Delete constraints.txt first to update them all.
lock: | $(BIN)/uv
	$(UV) compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command 'make lock' --output-file constraints.txt
