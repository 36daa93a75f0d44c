cmake_minimum_required(VERSION 3.20)
project(round_trip LANGUAGES CXX)

find_package(OpenNPU REQUIRED)

add_executable(round_trip round_trip.cpp)
target_link_libraries(round_trip PRIVATE OpenNPU::OpenNPU)
