cmake_minimum_required(VERSION 3.20)
project(programs LANGUAGES CXX)

find_package(OpenNPU REQUIRED)

add_executable(whole_path whole_path.cpp)
target_link_libraries(whole_path PRIVATE OpenNPU::OpenNPU)

foreach(preloaded keep_intels_plugin late_threads)
    add_library(${preloaded} MODULE ${preloaded}.cpp)
    target_compile_features(${preloaded} PRIVATE cxx_std_20)
endforeach()

if(OpenVINO_VERSION VERSION_GREATER_EQUAL 2026.5)
    add_executable(opennpu_probe ../../cpp/programs/probe.cpp)
    target_link_libraries(opennpu_probe PRIVATE OpenNPU::OpenNPU)
endif()
