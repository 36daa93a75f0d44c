# `make demo` and `make test` each set up all that they need, in .venv and build.
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
# Without CI=true, importing openvino sends usage telemetry. A user's tests may still skip for lack of a download.
export TESTS_MAY_SKIP := $(if $(CI),$(TESTS_MAY_SKIP),yes)
export override CI := true
INSTALL := pip install --quiet --no-build-isolation --no-deps --force-reinstall -Cbuild-dir=build/package \
	-Ccmake.define.OPENNPU_FAMILIES=installed .
# The slow tests take one case of each kind. With MATRIX=all they take every release, compiler and client.
export MATRIX ?= one
EVERYTHING := $(filter all,$(MATRIX))
# The oldest release, those of ONNX Runtime's two providers and of GenAI, and the newest.
TESTED_FAMILIES := $(or $(EVERYTHING),2025.4-cxx03;2025.4;2026.4;2026.5)

.PHONY: demo compiler test test-all test-compiler test-releases test-clients test-models test-windows \
	test-browser wheel wheel-for-tests wheel-windows bench bench-windows setup build build-tests generate lint format sanitize fuzz clean

demo: build
	python examples/demo.py

compiler:
	scripts/setup.sh compiler
	$(MAKE) build
	opennpu compiler install

test: build-tests
	scripts/setup.sh test
	ctest --test-dir build/package -j 2 --output-on-failure
	pytest -n 2

test-all:
	$(MAKE) MATRIX=all test test-browser test-compiler test-releases test-clients test-models test-windows sanitize

test-browser: build
	scripts/setup.sh test
	scripts/setup.sh browser
	pytest tests/browser

test-compiler:
	scripts/setup.sh compiler
	$(MAKE) build-tests
	scripts/setup.sh test
	pytest -n 2 --dist worksteal tests/compiler

test-releases: build wheel-for-tests
	scripts/setup.sh test
	pytest -n 2 --dist loadgroup tests/releases

test-clients: build wheel-for-tests
	scripts/setup.sh test
	scripts/setup.sh clients
	scripts/export_models.sh
	pytest -n 2 --dist loadfile -o pythonpath=tests/releases tests/clients

test-models:
	scripts/setup.sh compiler
	$(MAKE) build
	scripts/setup.sh test
	scripts/setup.sh models
	scripts/export_onnx_models.sh
	pytest tests/models

test-windows: wheel-windows build
	scripts/setup.sh test
	scripts/setup.sh wine
	scripts/export_models.sh
	$(if $(EVERYTHING),cmake --build build/windows/build --target opennpu_conformance)
	pytest -n 2 --dist loadfile -o 'pythonpath=tests/python tests/python/loaders tests/python/virtual_npu' tests/windows

wheel: FAMILIES := all
wheel: FOLDER := dist
wheel-for-tests: FAMILIES := $(TESTED_FAMILIES)
wheel-for-tests: UNOPTIMIZED := $(if $(EVERYTHING),,2025.4-cxx03;2025.4;2026.4)
wheel-for-tests: FOLDER := build/tested-wheel
wheel wheel-for-tests: setup
	scripts/setup.sh wheel
	rm -rf $(FOLDER)/*manylinux*.whl build/untagged
	pip wheel --quiet --no-build-isolation --no-deps -Cbuild-dir=build/wheel --wheel-dir build/untagged \
		'-Ccmake.define.OPENNPU_FAMILIES=$(FAMILIES)' '-Ccmake.define.OPENNPU_UNOPTIMIZED_FAMILIES=$(UNOPTIMIZED)' .
	auditwheel repair --plat manylinux_2_35_x86_64 --wheel-dir $(FOLDER) build/untagged/*.whl

wheel-windows: setup
	scripts/setup.sh windows
	rm -f dist/*win_amd64.whl
	_PYTHON_HOST_PLATFORM=win-amd64 pip wheel --quiet --no-build-isolation --no-deps -Cbuild-dir=build/windows/build \
		-Ccmake.toolchain-file=$(CURDIR)/cmake/MinGW.cmake -Ccmake.define.OPENNPU_BUILD_TESTS=ON --wheel-dir dist \
		$$([ ! -e build/windows/pugixml ] || echo -Ccmake.define.FETCHCONTENT_SOURCE_DIR_PUGIXML=$(CURDIR)/build/windows/pugixml) .

bench-windows: wheel-windows
	scripts/setup.sh test
	scripts/setup.sh wine
	python bench/under_wine.py

bench: build-tests
	scripts/setup.sh test
	python bench/run.py $(ARGS)

setup:
	scripts/setup.sh

build: setup
	$(INSTALL)

build-tests: setup
	$(INSTALL) -Ccmake.define.OPENNPU_BUILD_TESTS=ON

generate: build
	python scripts/generate.py
	$(INSTALL)

lint: build-tests
	scripts/setup.sh test
	scripts/setup.sh lint
	scripts/lint.sh

format:
	scripts/setup.sh lint
	scripts/lint.sh --fix

# Before GCC 14 and LLVM 17 the leak checker can misjudge where a loaded library's thread-local data lies, and crash.
sanitize fuzz: export ASAN_OPTIONS := intercept_tls_get_addr=0
# Without the next, TBB opens its libraries in a way that the sanitizers refuse.
sanitize: export TBB_ENABLE_SANITIZERS := 1
sanitize: export TSAN_OPTIONS := suppressions=$(CURDIR)/tests/cpp/tsan.supp
sanitize: build-tests
	scripts/setup.sh test
	cmake --preset asan
	cmake --build --preset asan $(if $(EVERYTHING),,--target opennpu_tests opennpu_conformance)
	ctest --preset asan
ifeq ($(MATRIX),all)
	OPENNPU_TEST_CLI=$(CURDIR)/build/asan/bin/opennpu pytest -n 2 -k 'not exec and not every_' \
		$(addprefix tests/python/,tools/test_command_line.py plugin/import_export/test_bundles.py \
		formats/test_foreign_bundles.py compat/test_verdicts.py)
	cmake --preset tsan && cmake --build --preset tsan && ctest --preset tsan
endif

FUZZ_SECONDS ?= 5
fuzz:
	scripts/setup.sh lint
	cmake --preset fuzz && cmake --build --preset fuzz
	scripts/fuzz.sh $(FUZZ_SECONDS)

clean:
	rm -rf .venv build dist
