include(FetchContent)

find_package(Python 3.10 COMPONENTS Interpreter QUIET)
find_package(Threads REQUIRED)

# A header-only library: the system's copy if there is one, or else a release from its makers.
function(opennpu_header_library name header repository revision folder)
    find_path(OPENNPU_${name}_INCLUDE_DIR "${header}" PATHS /usr/include PATH_SUFFIXES ${name})
    set(include_dir "${OPENNPU_${name}_INCLUDE_DIR}")
    if(NOT include_dir)
        FetchContent_Declare(${name} URL "https://github.com/${repository}/archive/${revision}.tar.gz"
                             SOURCE_SUBDIR headers-only DOWNLOAD_EXTRACT_TIMESTAMP OFF)
        FetchContent_MakeAvailable(${name})
        set(include_dir "${${name}_SOURCE_DIR}/${folder}")
    elseif(CMAKE_CROSSCOMPILING)
        # The system's folder has the headers of its C library too, so only a link to this library's is given out.
        string(REGEX MATCH "^[^/]+" top "${header}")
        file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/headers")
        file(CREATE_LINK "${include_dir}/${top}" "${PROJECT_BINARY_DIR}/headers/${top}" SYMBOLIC)
        set(include_dir "${PROJECT_BINARY_DIR}/headers")
    endif()
    add_library(headers::${name} INTERFACE IMPORTED)
    target_include_directories(headers::${name} SYSTEM INTERFACE "${include_dir}")
endfunction()

opennpu_header_library(fmt fmt/format.h fmtlib/fmt 9.1.0 include)
opennpu_header_library(json nlohmann/json.hpp nlohmann/json v3.11.2 include)
opennpu_header_library(cli11 CLI/CLI.hpp CLIUtils/CLI11 v2.1.2 include)
opennpu_header_library(xxhash xxhash.h Cyan4973/xxHash v0.8.1 .)
opennpu_header_library(protozero protozero/pbf_reader.hpp mapbox/protozero v1.7.1 include)
opennpu_header_library(rapidjson rapidjson/reader.h Tencent/rapidjson v1.1.0 include)
opennpu_header_library(stb stb_image_resize.h nothings/stb 8b5f1f37b5b75829fc72d38e7b5d4bcbf8a26d55 .)
opennpu_header_library(utfcpp utf8/checked.h nemtrif/utfcpp v3.2.3 source)

# pugixml is linked statically, so that an installation needs no shared library of it. We call none of its functions
# that take a std::string, so one build serves the families with either std::string.
find_path(OPENNPU_pugixml_INCLUDE_DIR pugixml.hpp)
find_library(OPENNPU_pugixml_ARCHIVE libpugixml.a)
if(OPENNPU_pugixml_INCLUDE_DIR AND OPENNPU_pugixml_ARCHIVE AND NOT CMAKE_CROSSCOMPILING)
    add_library(xml_library STATIC IMPORTED)
    set_target_properties(xml_library PROPERTIES IMPORTED_LOCATION "${OPENNPU_pugixml_ARCHIVE}")
    target_include_directories(xml_library SYSTEM INTERFACE "${OPENNPU_pugixml_INCLUDE_DIR}")
else()
    FetchContent_Declare(pugixml URL "https://github.com/zeux/pugixml/archive/refs/tags/v1.13.tar.gz"
                         SOURCE_SUBDIR sources-only DOWNLOAD_EXTRACT_TIMESTAMP OFF)
    FetchContent_MakeAvailable(pugixml)
    add_library(xml_library STATIC "${pugixml_SOURCE_DIR}/src/pugixml.cpp")
    set_target_properties(xml_library PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
    target_include_directories(xml_library SYSTEM PUBLIC "${pugixml_SOURCE_DIR}/src")
endif()

if(WIN32)
    return()
endif()

opennpu_header_library(toml toml++/toml.h marzer/tomlplusplus v3.3.0 include)

# minizip, which reads ZIP files, is linked statically too. The system's needs zlib, which every Linux has.
find_path(OPENNPU_minizip_INCLUDE_DIR minizip/unzip.h)
find_library(OPENNPU_minizip_ARCHIVE libminizip.a)
find_package(ZLIB QUIET)
if(OPENNPU_minizip_INCLUDE_DIR AND OPENNPU_minizip_ARCHIVE AND ZLIB_FOUND)
    add_library(zip_library STATIC IMPORTED)
    set_target_properties(zip_library PROPERTIES IMPORTED_LOCATION "${OPENNPU_minizip_ARCHIVE}")
    target_include_directories(zip_library SYSTEM INTERFACE "${OPENNPU_minizip_INCLUDE_DIR}")
    target_link_libraries(zip_library INTERFACE ZLIB::ZLIB)
else()
    enable_language(C)
    FetchContent_Declare(zlib URL "https://github.com/madler/zlib/archive/refs/tags/v1.3.1.tar.gz"
                         SOURCE_SUBDIR sources-only DOWNLOAD_EXTRACT_TIMESTAMP OFF)
    FetchContent_MakeAvailable(zlib)
    set(zip_sources adler32 crc32 inffast inflate inftrees zutil contrib/minizip/ioapi contrib/minizip/unzip)
    list(TRANSFORM zip_sources REPLACE ".+" "${zlib_SOURCE_DIR}/\\0.c")
    add_library(zip_library STATIC ${zip_sources})
    set_target_properties(zip_library PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
    target_include_directories(zip_library SYSTEM PUBLIC "${zlib_SOURCE_DIR}" "${zlib_SOURCE_DIR}/contrib")
endif()
