include(FetchContent)

# The plugin interface is not stable, so one build serves one OpenVINO release. pyproject.toml names it.
file(STRINGS "${PROJECT_SOURCE_DIR}/pyproject.toml" pin REGEX "openvino==" LIMIT_COUNT 1)
string(REGEX MATCH "openvino==([0-9.]+)" pin "${pin}")
set(OPENNPU_OPENVINO_VERSION "${CMAKE_MATCH_1}")
string(REGEX REPLACE "^20([0-9]+)\\.([0-9]+)\\.([0-9]+)$" "libopenvino.so.\\1\\2\\3" OPENNPU_OPENVINO_SONAME
       "${OPENNPU_OPENVINO_VERSION}")

find_package(Python 3.10 COMPONENTS Interpreter QUIET)
if(Python_FOUND)
    execute_process(
        COMMAND "${Python_EXECUTABLE}" -c
                "import importlib.util as u; print(u.find_spec('openvino').submodule_search_locations[0])"
        OUTPUT_VARIABLE openvino_package OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
find_package(OpenVINO ${OPENNPU_OPENVINO_VERSION} EXACT CONFIG QUIET COMPONENTS Runtime
             HINTS "${openvino_package}/cmake")
if(NOT OpenVINO_FOUND)
    message(FATAL_ERROR "OpenVINO ${OPENNPU_OPENVINO_VERSION} was not found. "
                        "Run `make setup`, or `pip install ${pin}`, or set OpenVINO_DIR.")
endif()
find_package(Threads REQUIRED)

# A header-only library: the system's copy if there is one, or else a release from its makers.
function(opennpu_header_library name header repository tag folder)
    find_path(OPENNPU_${name}_INCLUDE_DIR "${header}")
    set(include_dir "${OPENNPU_${name}_INCLUDE_DIR}")
    if(NOT include_dir)
        FetchContent_Declare(${name} URL "https://github.com/${repository}/archive/refs/tags/${tag}.tar.gz"
                             SOURCE_SUBDIR headers-only DOWNLOAD_EXTRACT_TIMESTAMP OFF)
        FetchContent_MakeAvailable(${name})
        set(include_dir "${${name}_SOURCE_DIR}/${folder}")
    endif()
    add_library(headers::${name} INTERFACE IMPORTED)
    target_include_directories(headers::${name} SYSTEM INTERFACE "${include_dir}")
endfunction()

opennpu_header_library(fmt fmt/format.h fmtlib/fmt 9.1.0 include)
opennpu_header_library(json nlohmann/json.hpp nlohmann/json v3.11.2 include)
opennpu_header_library(cli11 CLI/CLI.hpp CLIUtils/CLI11 v2.1.2 include)
opennpu_header_library(xxhash xxhash.h Cyan4973/xxHash v0.8.1 .)
target_compile_definitions(headers::fmt INTERFACE FMT_HEADER_ONLY)
