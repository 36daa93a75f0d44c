add_executable(opennpu_bench main.cpp measure.cpp host_costs.cpp loading.cpp engine.cpp growth.cpp)
target_include_directories(opennpu_bench PRIVATE "${PROJECT_SOURCE_DIR}/tests/cpp")
target_link_libraries(opennpu_bench PRIVATE family_running)
add_dependencies(opennpu_bench opennpu_plugin opennpu_virtual_loader)
