opennpu_module(front/picker MODULE core/protocol core/releases)
opennpu_loadable(${target} opennpu_plugin "create_plugin_engine; opennpu_*")
file(CONFIGURE OUTPUT "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/opennpu_plugins.xml" CONTENT
     "<ie><plugins><plugin name=\"NPU\" location=\"libopennpu_plugin.so\"/></plugins></ie>\n")

opennpu_module(front/engine EXECUTABLE core/protocol core/releases)
set_target_properties(${target} PROPERTIES OUTPUT_NAME opennpu-engine
                                           RUNTIME_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")

opennpu_module(front/cli EXECUTABLE front/terminal headers::cli11)
set_target_properties(${target} PROPERTIES OUTPUT_NAME opennpu)

opennpu_module(front/binding MODULE front/inspecting)
opennpu_loadable(${target} opennpu_binding "opennpu_*")

opennpu_module(front/redirect MODULE)
set_target_properties(${target} PROPERTIES OUTPUT_NAME opennpu_redirect)
target_compile_options(${target} PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(${target} PRIVATE -fno-sanitize=all)

install(TARGETS front_cli DESTINATION bin)
install(TARGETS front_picker front_engine front_binding front_redirect DESTINATION lib)
