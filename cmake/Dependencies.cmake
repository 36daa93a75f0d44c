include(FetchContent)

find_package(Python 3.10 COMPONENTS Interpreter QUIET)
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
