find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(opennpu_tests ${sources} allocation_counter.cpp)
target_link_libraries(opennpu_tests PRIVATE family_compiler family_running GTest::gmock GTest::gtest_main)
add_dependencies(opennpu_tests opennpu_plugin opennpu_virtual)

if(OPENNPU_SANITIZERS STREQUAL "thread")
    # OpenVINO and its thread pool are not instrumented, so only the tests that keep off the CPU plugin can run.
    add_test(NAME threads COMMAND opennpu_tests --gtest_filter=Threads.*:WorkerPool.*)
    set_tests_properties(threads PROPERTIES ENVIRONMENT "TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/tsan.supp")
else()
    add_test(NAME all COMMAND opennpu_tests --gtest_brief=1)
    # Otherwise TBB opens its libraries in a way that AddressSanitizer refuses.
    set_tests_properties(all PROPERTIES ENVIRONMENT TBB_ENABLE_SANITIZERS=1)
endif()

# What the Python tests drive.
add_executable(opennpu_probe programs/probe.cpp)
target_link_libraries(opennpu_probe PRIVATE headers::json openvino::runtime)
add_executable(opennpu_exiting programs/exiting.cpp)
target_link_libraries(opennpu_exiting PRIVATE openvino::runtime Threads::Threads)
add_library(opennpu_elf_compiler MODULE programs/elf_compiler.cpp)
target_link_libraries(opennpu_elf_compiler PRIVATE core_abi core_base)
