# A thin layer over CMake and Ninja. docs/development.md describes each target.
BUILD := build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
VENV := $(BUILD)/venv
HEDDLE := $(BUILD)/bin/heddle
# What an installation has in folders that it shares with other software.
INSTALLED := bin/heddle bin/heddle-* share/man/man1/heddle.1 share/bash-completion/completions/heddle \
  share/zsh/site-functions/_heddle share/fish/vendor_completions.d/heddle.fish

.PHONY: all demo test test-random test-gpu test-frameworks test-frameworks-quick lint format docs bench install uninstall package
.PHONY: clean test-corners test-grade build-tests configure-tests test-install test-aarch64
.NOTPARALLEL:

all:
	@scripts/install-packages.sh build
	@test -f $(BUILD)/build.ninja || cmake -S . -B $(BUILD) -G Ninja -DHEDDLE_TESTS=OFF
	@cmake --build $(BUILD) --parallel $(JOBS) --target product

demo: all
	@cd $(BUILD) && for example in ../examples/*.cu; do \
	  printf '\n$$ heddle run examples/%s\n' "$${example##*/}" && bin/heddle run "$$example" || exit; \
	done

test: build-tests
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error $(if $(ONLY),-R '$(ONLY)')

test-random: all configure-tests
	ALL_RANDOM_CASES=1 $(VENV)/bin/pytest tests/hopper -k random_cases
	HEDDLE_TEST_PROGRAMS=10000 $(VENV)/bin/pytest tests/tools/check -k random_programs
	$(VENV)/bin/python tests/engine/random_kernels/compare.py

test-corners: all configure-tests
	ALL_CORNERS=1 $(VENV)/bin/pytest tests/conformance/test_corners.py

test-gpu: all configure-tests
	$(VENV)/bin/pytest -rs -m gpu

test-grade: all configure-tests
	$(VENV)/bin/pytest -m grading tests/cli/test_grade.py

test-frameworks: all configure-tests
	scripts/test-frameworks.sh $(or $(ONLY),current older)

test-frameworks-quick: all configure-tests
	scripts/test-frameworks.sh quick

test-install: package
	@scripts/install-packages.sh test-install
	tests/install/run.sh $(BUILD)/packages $(ONLY)

test-aarch64: all configure-tests
	@scripts/install-packages.sh test-aarch64
	JOBS=$(JOBS) tests/aarch64/build.sh $(BUILD) $(BUILD)/aarch64
	tests/aarch64/run.sh $(BUILD) $(BUILD)/aarch64 $(ONLY)

lint: configure-tests
	@scripts/install-cccl.sh $(BUILD)/lib/heddle/cccl
	$(VENV)/bin/python scripts/lint.py $(ONLY)

format: configure-tests
	$(VENV)/bin/python scripts/lint.py --format $(ONLY)

docs: all
	python3 scripts/compatibility.py > $(BUILD)/compatibility.md
	mv $(BUILD)/compatibility.md docs/compatibility.md

bench: all
	python3 bench/compare.py --heddle $(HEDDLE)

install: all
	cmake --install $(BUILD) --prefix '$(PREFIX)' > /dev/null
	@echo 'Installed $(PREFIX)/bin/heddle'

uninstall:
	cd '$(DESTDIR)$(PREFIX)' && rm -rf lib/heddle share/doc/heddle $(INSTALLED)

package: all
	@scripts/install-packages.sh package
	@$(HEDDLE) info > /dev/null
	rm -rf $(BUILD)/packages
	scripts/make-deb.sh $(BUILD) $(BUILD)/packages
	HEDDLE_BUNDLE=1 HEDDLE_BUILD_DIR=$(BUILD) \
	  python3 -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir $(BUILD)/packages .
	@ls $(BUILD)/packages/*

clean:
	rm -rf $(BUILD)

build-tests: configure-tests
	@cmake --build $(BUILD) --parallel $(JOBS)

configure-tests:
	@scripts/install-packages.sh test
	@cmp -s scripts/test-requirements.txt $(VENV)/requirements.txt || { \
	  echo "Installing with pip into $(VENV):" $$(cat scripts/test-requirements.txt) && python3 -m venv $(VENV) && \
	  $(VENV)/bin/pip install --quiet --disable-pip-version-check -r scripts/test-requirements.txt && \
	  cp scripts/test-requirements.txt $(VENV)/requirements.txt; }
	@grep -qs HEDDLE_TESTS:BOOL=ON $(BUILD)/CMakeCache.txt && test -f $(BUILD)/build.ninja || \
	  cmake -S . -B $(BUILD) -G Ninja -DHEDDLE_TESTS=ON
