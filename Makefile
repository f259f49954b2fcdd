# The usual jobs. Each installs the Debian packages that it needs; CMake does the building.
BUILD ?= build
CMAKE_FLAGS ?=
export LLVM_MAJOR ?= $(file <.llvm-version)
CLANG = clang-$(LLVM_MAJOR)
PYTHON = /usr/bin/python3
PREFIX ?= /usr/local
SEEDS ?= 2000
FUZZ_SECONDS ?= 600

define build
	@BUILD=$(BUILD) scripts/install-packages build unpack $(1)
	@cmake -S . -B $(BUILD) -G Ninja -DCMAKE_C_COMPILER=$(CLANG) --log-level=WARNING $(2) $(CMAKE_FLAGS) >/dev/null
	@$(RUNNER) cmake --build $(BUILD) $(3)
endef

.PHONY: all demo install deb test test-full test-install test-threads test-aarch64 fuzz lint bench clean

all:
	$(call build)

demo: all
	@$(BUILD)/bin/heddle demo

# The shell quotes the prefix, which may be any text. Not every shell expands its ~ before this.
install: export FOLDER = $(PREFIX)
install: all
	@case $$FOLDER in "~"/*) FOLDER=$$HOME$${FOLDER#?} ;; esac && \
	    cmake --install $(BUILD) --prefix "$$(realpath -ms -- "$$FOLDER")" && \
	    echo "Installed in $$DESTDIR$$FOLDER"

deb:
	$(call build,deb)
	cd $(BUILD) && cpack

test:
	$(call build,test,-DHEDDLE_TESTS=ON)
	ctest --test-dir $(BUILD) --output-on-failure --parallel 2

# The outside suites in whole, every builtin, and many more random kernels.
test-full:
	$(call build,test,-DHEDDLE_TESTS=ON)
	PYTEST_ADDOPTS="--full --seeds $(SEEDS)" ctest --test-dir $(BUILD) --verbose --timeout 0

# Installs from a clone and from its package, and tries both. With SYSTEM=1 and as root, the package
# is installed for real, and purged again.
test-install:
	@scripts/install-packages build deb test
	PYTHONPATH=tests/e2e $(PYTHON) -B -m pytest -q -p no:cacheprovider tests/install

# The API and all that has several threads, under ThreadSanitizer, in a build of its own.
test-threads: BUILD = build-threads
test-threads:
	$(call build,test lint,-DHEDDLE_TESTS=ON -DHEDDLE_SANITIZE=thread,--target threaded)
	PYTEST_ADDOPTS=test_threads.py ctest --test-dir $(BUILD) --output-on-failure \
	    -R 'api_|library_|e2e' -E 'api_forks|api_growth'

# The unit tests and the demo of a cross build, under qemu-user. It gives dpkg the architecture arm64.
test-aarch64: BUILD = build-aarch64
test-aarch64: RUNNER = scripts/with-qemu
test-aarch64:
	$(call build,aarch64,-DHEDDLE_TESTS=ON --toolchain $(CURDIR)/scripts/aarch64.cmake \
	    -DHEDDLE_LIBLLVM=/usr/lib/aarch64-linux-gnu/libLLVM-$(LLVM_MAJOR).so,--target emulated)
	$(RUNNER) ctest --test-dir $(BUILD) --output-on-failure -R unit_
	$(RUNNER) $(BUILD)/bin/heddle demo

# Each harness of tests/fuzz under libFuzzer. The ordinary build makes their seeds.
fuzz:
	$(call build,test fuzz,-DHEDDLE_TESTS=ON)
	@cmake -S . -B $(BUILD)/fuzz -G Ninja -DCMAKE_C_COMPILER=$(CLANG) -DHEDDLE_TESTS=ON -DHEDDLE_FUZZ=ON \
	    $(foreach name,LIBCLC V3D_DRM PVR_DRM,"-D$$(grep ^HEDDLE_$(name): $(BUILD)/CMakeCache.txt)") >/dev/null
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
