# The modules that only Linux has: the plugin, all else that uses OpenVINO's C++ interface, and Intel's compiler.

opennpu_module(model STATIC FOLDERS openvino/model openvino/plugin_abi USES plain_model)
opennpu_module(repair STATIC FOLDERS repair repair/edits repair/rules repair/split USES compat model)

# Intel's compiler, in a process of its own.
opennpu_module(compiler_server EXECUTABLE SOURCES intel_compiler/server/linux_main.cpp USES compiler_protocol)
opennpu_helper_program(compiler_server opennpu-compiler)
opennpu_module(bridge MODULE FOLDERS intel_compiler/bridge intel_compiler/vcl_exports USES compiler_client entry_points)
opennpu_loadable(bridge opennpu_bridge "vcl*; opennpu_is_bridge; opennpu_microseconds_in_compiler")
include("${PROJECT_SOURCE_DIR}/cmake/WindowsPrograms.cmake")

# The plugin. OpenVINO opens the picker, which opens the plugin of that OpenVINO's family.
opennpu_module(plugin_entry STATIC FOLDERS plugin/loader EXCEPT .)
opennpu_module(picker MODULE SOURCES plugin/loader/*.cpp USES plugin_entry releases)
opennpu_loadable(picker opennpu_plugin "create_plugin_engine; opennpu_*")
file(CONFIGURE OUTPUT "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/opennpu_plugins.xml" CONTENT
     "<ie><plugins><plugin name=\"NPU\" location=\"libopennpu_plugin.so\"/></plugins></ie>\n")
opennpu_module(plugin STATIC
               FOLDERS plugin/batching plugin/cache plugin/compile plugin/device plugin/import_export plugin/infer
                       plugin/npuw plugin/properties plugin/tensors
               USES discovery plugin_entry repair)
opennpu_family_libraries(plugin)

# The virtual NPU's engine.
opennpu_module(engine STATIC HOT FOLDERS virtual_npu/engine USES engine_protocol model)
opennpu_family_libraries(engine)
opennpu_module(engine_process EXECUTABLE SOURCES virtual_npu/engine_process/linux/main.cpp USES engine_protocol releases)
opennpu_helper_program(engine_process opennpu-engine)

# An empty library with the Level Zero loader's soname. Once it is loaded, whoever opens the loader finds the virtual NPU.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(opennpu_virtual_loader MODULE "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
set_target_properties(opennpu_virtual_loader PROPERTIES INSTALL_RPATH $ORIGIN)
target_link_options(opennpu_virtual_loader PRIVATE LINKER:--no-as-needed LINKER:-soname,libze_loader.so.1)
target_link_libraries(opennpu_virtual_loader PRIVATE virtual_npu)

# The commands that need OpenVINO are a library for each family, which the command line opens.
opennpu_module(commands STATIC FOLDERS tools/accuracy tools/models tools/release tools/user_files
               USES engine model plugin tools headers::stb headers::toml zip_library)
opennpu_family_libraries(commands)
configure_file(tools/machines/linux/unpack_compiler.py "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/unpack_compiler.py" COPYONLY)

opennpu_module(audit_library MODULE FOLDERS os/posix/audit_library)
set_target_properties(audit_library PROPERTIES OUTPUT_NAME opennpu_redirect)
target_compile_options(audit_library PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(audit_library PRIVATE -fno-sanitize=all)

install(TARGETS audit_library bridge opennpu_virtual_loader picker DESTINATION lib)
install(FILES tools/machines/linux/unpack_compiler.py DESTINATION lib)
