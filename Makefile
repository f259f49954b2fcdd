# The usual jobs. Each installs the Debian packages that it needs; CMake does the building.
BUILD ?= build
CMAKE_FLAGS ?=
PYTHON = /usr/bin/python3
SEEDS ?= 2000
FUZZ_SECONDS ?= 600

define build
	@scripts/install-packages build $(1)
	@cmake -S . -B $(BUILD) -G Ninja -DCMAKE_C_COMPILER=clang-19 --log-level=WARNING $(2) $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD)
endef

.PHONY: all demo test test-full fuzz lint bench clean

all:
	$(call build)

demo: all
	$(BUILD)/bin/heddle run --machine rogue-gt7600 -- $(BUILD)/examples/collatz
	$(BUILD)/bin/heddle profile --html $(BUILD)/demo.html -- $(BUILD)/examples/gram
	@echo "Open $(BUILD)/demo.html for the whole profile."

test:
	$(call build,test,-DHEDDLE_TESTS=ON)
	ctest --test-dir $(BUILD) --output-on-failure

# The outside suites in whole, every builtin, and many more random kernels.
test-full:
	$(call build,test,-DHEDDLE_TESTS=ON)
	PYTEST_ADDOPTS="--full --seeds $(SEEDS)" ctest --test-dir $(BUILD) --verbose --timeout 0

# Each harness of tests/fuzz under libFuzzer. The ordinary build makes their seeds.
fuzz:
	$(call build,test fuzz,-DHEDDLE_TESTS=ON)
	@cmake -S . -B $(BUILD)/fuzz -G Ninja -DCMAKE_C_COMPILER=clang-19 -DHEDDLE_TESTS=ON -DHEDDLE_FUZZ=ON >/dev/null
	@cmake --build $(BUILD)/fuzz --target fuzzers
	$(PYTHON) -B -m pytest -v -s -p no:cacheprovider tests/e2e/test_fuzz.py \
		--build=$(BUILD) --fuzz=$(abspath $(BUILD))/fuzz --seconds=$(FUZZ_SECONDS)

lint:
	$(call build,test lint,-DHEDDLE_TESTS=ON)
	scripts/lint $(BUILD)

bench:
	$(call build,bench)
	$(PYTHON) bench/run.py $(BUILD)

clean:
	rm -rf $(BUILD)
