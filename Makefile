# The usual jobs. Each installs the Debian packages that it needs; CMake does the building.
BUILD ?= build
CMAKE_FLAGS ?=
PYTHON = /usr/bin/python3
SEEDS ?= 2000

define build
	@scripts/install-packages build $(1)
	@cmake -S . -B $(BUILD) -G Ninja -DCMAKE_C_COMPILER=clang-19 --log-level=WARNING $(2) $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD)
endef

.PHONY: all demo test test-full lint bench clean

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

lint:
	$(call build,test lint,-DHEDDLE_TESTS=ON)
	scripts/lint $(BUILD)

bench:
	$(call build,bench)
	$(PYTHON) bench/run.py $(BUILD)

clean:
	rm -rf $(BUILD)
