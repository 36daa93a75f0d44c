file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(opennpu_tests ${sources} allocation_counter.cpp)
opennpu_uses(opennpu_tests PRIVATE family/compiler family/running core/process openvino::runtime GTest::gmock
             GTest::gtest_main)
add_dependencies(opennpu_tests opennpu_run_time)

if(OPENNPU_SANITIZERS STREQUAL "thread")
    # OpenVINO and its thread pool are not instrumented, so only the tests that keep the CPU plugin out of this
    # process can run.
    add_test(NAME threads COMMAND opennpu_tests --gtest_filter=Threads.*:WorkerPool.*:Channels.*)
    set(test threads)
else()
    add_test(NAME all COMMAND opennpu_tests --gtest_brief=1)
    set(test all)
endif()
# Without the first, TBB opens its libraries in a way that the sanitizers refuse.
set_tests_properties(${test} PROPERTIES ENVIRONMENT
                     "TBB_ENABLE_SANITIZERS=1;TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/tsan.supp")

# What the Python tests drive.
add_executable(opennpu_probe programs/probe.cpp)
target_link_libraries(opennpu_probe PRIVATE headers::json openvino::runtime)
add_library(opennpu_unknown_release MODULE programs/unknown_release.cpp)
add_executable(opennpu_exiting programs/exiting.cpp)
target_link_libraries(opennpu_exiting PRIVATE openvino::runtime Threads::Threads)
add_library(opennpu_elf_compiler MODULE programs/elf_compiler.cpp)
opennpu_uses(opennpu_elf_compiler PRIVATE core/abi core/base)
