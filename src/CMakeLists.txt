# Each module names what it may use; docs/architecture.md draws the same arrows.
add_library(opennpu_abi INTERFACE)
add_library(opennpu::abi ALIAS opennpu_abi)
opennpu_share_headers(opennpu_abi INTERFACE abi)

opennpu_module(base headers::fmt headers::json headers::xxhash Threads::Threads ${CMAKE_DL_LIBS})
string(REPLACE "." "," openvino_version "${OPENNPU_OPENVINO_VERSION}")
target_compile_definitions(opennpu_base PRIVATE OPENNPU_VERSION="${PROJECT_VERSION}"
                                                OPENNPU_OPENVINO_VERSION=${openvino_version}
                                                OPENNPU_OPENVINO_SONAME="${OPENNPU_OPENVINO_SONAME}")
opennpu_module(blob opennpu::base)
opennpu_module(compat opennpu::abi opennpu::blob)
if(OPENNPU_BUILD_FUZZERS)
    return()
endif()
opennpu_module(model opennpu::blob openvino::runtime)

opennpu_module(config opennpu::abi opennpu::base openvino::runtime)
opennpu_module(driver opennpu::compat)
opennpu_module(graph opennpu::driver opennpu::model)
opennpu_module(compiler opennpu::config opennpu::graph)

opennpu_module(runtime opennpu::config opennpu::graph)

opennpu_sources(sources plugin)
add_library(opennpu_plugin MODULE ${sources})
opennpu_share_headers(opennpu_plugin PRIVATE plugin)
target_link_libraries(opennpu_plugin PRIVATE opennpu::compiler opennpu::runtime)
opennpu_loadable(opennpu_plugin opennpu_plugin "create_plugin_engine; opennpu_*")
file(CONFIGURE OUTPUT "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/opennpu_plugins.xml" CONTENT
     "<ie><plugins><plugin name=\"NPU\" location=\"libopennpu_plugin.so\"/></plugins></ie>\n")

# The virtual NPU.
opennpu_sources(sources virtual)
add_library(opennpu_virtual SHARED ${sources})
opennpu_share_headers(opennpu_virtual PRIVATE virtual)
target_link_libraries(opennpu_virtual PRIVATE opennpu::compat opennpu::model)
opennpu_loadable(opennpu_virtual opennpu_virtual "ze*; vcl*; opennpuVirtual*")

# An empty library with the loader's soname. Once it is loaded, whoever opens the loader finds the virtual NPU.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(opennpu_virtual_loader MODULE "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
target_link_options(opennpu_virtual_loader PRIVATE LINKER:--no-as-needed LINKER:-soname,libze_loader.so.1)
target_link_libraries(opennpu_virtual_loader PRIVATE opennpu_virtual)

# The front ends.
opennpu_module(tools opennpu::config opennpu::driver opennpu::model)

opennpu_sources(sources cli)
add_executable(opennpu_cli ${sources})
set_target_properties(opennpu_cli PROPERTIES OUTPUT_NAME opennpu)
opennpu_share_headers(opennpu_cli PRIVATE cli)
target_link_libraries(opennpu_cli PRIVATE opennpu::tools headers::cli11)

add_library(opennpu_binding MODULE binding/binding.cpp)
target_link_libraries(opennpu_binding PRIVATE opennpu::tools)
opennpu_loadable(opennpu_binding opennpu_binding "opennpu_*")

add_library(opennpu_redirect MODULE redirect/redirect.cpp)
target_compile_options(opennpu_redirect PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(opennpu_redirect PRIVATE -fno-sanitize=all)
target_compile_definitions(opennpu_redirect PRIVATE OPENNPU_OPENVINO_SONAME="${OPENNPU_OPENVINO_SONAME}"
                                                    OPENNPU_OPENVINO_RELEASE="${OPENNPU_OPENVINO_VERSION}")
file(CONFIGURE OUTPUT "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/openvino_soname" CONTENT "${OPENNPU_OPENVINO_SONAME}")
