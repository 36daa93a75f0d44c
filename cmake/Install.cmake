# A wheel and `cmake --install` have the same layout: bin, lib and include.
include(CMakePackageConfigHelpers)

install(TARGETS opennpu_cli RUNTIME DESTINATION bin)
install(TARGETS opennpu_plugin opennpu_virtual opennpu_virtual_loader opennpu_redirect opennpu_binding
        LIBRARY DESTINATION lib)
install(FILES "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/opennpu_plugins.xml" "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/openvino_soname"
        DESTINATION lib)
install(DIRECTORY include/opennpu DESTINATION include)

configure_package_config_file(cmake/OpenNPUConfig.cmake.in OpenNPUConfig.cmake INSTALL_DESTINATION lib/cmake/OpenNPU)
write_basic_package_version_file(OpenNPUConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/OpenNPUConfig.cmake" "${PROJECT_BINARY_DIR}/OpenNPUConfigVersion.cmake"
        DESTINATION lib/cmake/OpenNPU)
