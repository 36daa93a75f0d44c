cmake_minimum_required(VERSION 3.25)
project(OpenNPU VERSION 0.1.0 LANGUAGES CXX)

option(OPENNPU_BUILD_TESTS "Build the tests, the example and the benchmark" OFF)
option(OPENNPU_BUILD_FUZZERS "Build the libFuzzer targets and nothing else; needs Clang" OFF)
set(OPENNPU_SANITIZERS "" CACHE STRING "The value of -fsanitize, such as address,undefined")

find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
    unset(CMAKE_CXX_COMPILER_LAUNCHER CACHE)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(src)
if(OPENNPU_BUILD_FUZZERS)
    add_subdirectory(tests/fuzz)
    return()
endif()

include(cmake/Install.cmake)
if(OPENNPU_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests/cpp)
    add_subdirectory(bench)
endif()
