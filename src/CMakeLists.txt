# Each module names what it may use; docs/architecture.md draws the same arrows.
add_library(core_abi INTERFACE)
opennpu_share_headers(core_abi INTERFACE core/abi)
add_library(family_abi INTERFACE)
opennpu_share_headers(family_abi INTERFACE family/abi)

opennpu_module(core/base headers::fmt headers::json headers::xxhash Threads::Threads ${CMAKE_DL_LIBS})
string(REPLACE "." "," openvino_version "${OPENNPU_OPENVINO_VERSION}")
target_compile_definitions(core_base PRIVATE OPENNPU_VERSION="${PROJECT_VERSION}"
                                                OPENNPU_OPENVINO_VERSION=${openvino_version}
                                                OPENNPU_OPENVINO_SONAME="${OPENNPU_OPENVINO_SONAME}")
opennpu_module(core/blob core_base)
opennpu_module(core/compat core_abi core_blob)
if(OPENNPU_BUILD_FUZZERS)
    return()
endif()
opennpu_module(family/model core_blob openvino::runtime)

opennpu_module(family/config core_abi family_abi core_base openvino::runtime)
opennpu_module(core/driver core_compat)
opennpu_module(core/sources core_driver)
opennpu_module(core/graph core_driver)
opennpu_module(family/compiler family_config family_model core_graph)

opennpu_module(family/runtime family_config family_model core_graph)

opennpu_sources(sources family/plugin)
add_library(opennpu_plugin MODULE ${sources})
opennpu_share_headers(opennpu_plugin PRIVATE family/plugin)
target_link_libraries(opennpu_plugin PRIVATE core_sources family_compiler family_runtime)
opennpu_loadable(opennpu_plugin opennpu_plugin "create_plugin_engine; opennpu_*")
file(CONFIGURE OUTPUT "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/opennpu_plugins.xml" CONTENT
     "<ie><plugins><plugin name=\"NPU\" location=\"libopennpu_plugin.so\"/></plugins></ie>\n")

# The virtual NPU.
opennpu_sources(sources virtual/*)
add_library(opennpu_virtual SHARED ${sources})
opennpu_share_headers(opennpu_virtual PRIVATE virtual)
target_link_libraries(opennpu_virtual PRIVATE core_compat family_model)
opennpu_loadable(opennpu_virtual opennpu_virtual "ze*; vcl*; opennpuVirtual*")

# An empty library with the loader's soname. Once it is loaded, whoever opens the loader finds the virtual NPU.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(opennpu_virtual_loader MODULE "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
target_link_options(opennpu_virtual_loader PRIVATE LINKER:--no-as-needed LINKER:-soname,libze_loader.so.1)
target_link_libraries(opennpu_virtual_loader PRIVATE opennpu_virtual)

# The front ends.
opennpu_module(front/inspecting core_sources family_model)
opennpu_module(front/terminal core_base)
opennpu_module(family/running family_config front_inspecting)

opennpu_sources(sources front/cli)
opennpu_sources(commands family/commands)
add_executable(opennpu_cli ${sources} ${commands})
set_target_properties(opennpu_cli PROPERTIES OUTPUT_NAME opennpu)
opennpu_share_headers(opennpu_cli PRIVATE front/cli)
target_link_libraries(opennpu_cli PRIVATE family_running front_terminal headers::cli11)

add_library(opennpu_binding MODULE front/binding/binding.cpp)
target_link_libraries(opennpu_binding PRIVATE family_running)
opennpu_loadable(opennpu_binding opennpu_binding "opennpu_*")

add_library(opennpu_redirect MODULE front/redirect/redirect.cpp)
target_compile_options(opennpu_redirect PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(opennpu_redirect PRIVATE -fno-sanitize=all)
target_compile_definitions(opennpu_redirect PRIVATE OPENNPU_OPENVINO_SONAME="${OPENNPU_OPENVINO_SONAME}"
                                                    OPENNPU_OPENVINO_RELEASE="${OPENNPU_OPENVINO_VERSION}")
file(CONFIGURE OUTPUT "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/openvino_soname" CONTENT "${OPENNPU_OPENVINO_SONAME}")
