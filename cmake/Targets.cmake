set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# OpenVINO's headers take longer to parse than our code, so each module is one translation unit by default.
option(CMAKE_UNITY_BUILD "Compile each module as one translation unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# The build tree has the layout of an installation, so that each binary finds the others in the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
if(SKBUILD)
    set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN/../../openvino/libs")
else()
    set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")
    set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
endif()

# The descriptors of the C interfaces share a base, which makes offsetof "conditionally supported".
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-invalid-offsetof
                    -Wno-missing-field-initializers -ffunction-sections -fdata-sections
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow>)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
if(OPENNPU_SANITIZERS)
    add_compile_options(-fsanitize=${OPENNPU_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${OPENNPU_SANITIZERS})
endif()

function(opennpu_sources result folder)
    file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Gives a target the headers of src/<folder>, and of no other folder. What it does not link, it cannot include.
function(opennpu_share_headers target scope folder)
    string(REPLACE "/" "_" name ${folder})
    set(root "${PROJECT_BINARY_DIR}/include/${name}")
    get_filename_component(parent "${root}/${folder}" DIRECTORY)
    file(MAKE_DIRECTORY "${parent}")
    file(CREATE_LINK "${PROJECT_SOURCE_DIR}/src/${folder}" "${root}/${folder}" SYMBOLIC)
    target_include_directories(${target} ${scope} "${root}")
endfunction()

# The static library of src/<folder>. The other arguments are what it may use.
function(opennpu_module folder)
    string(REPLACE "/" "_" name ${folder})
    opennpu_sources(sources "${PROJECT_SOURCE_DIR}/src/${folder}")
    add_library(${name} STATIC ${sources})
    opennpu_share_headers(${name} PUBLIC ${folder})
    target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# A library that is opened at run time. It exports the names that match `pattern`, and is never unloaded: its
# threads, its exceptions and the tensors that it allocated may outlive the ov::Core that loaded it.
function(opennpu_loadable target file_name pattern)
    set(exports "${CMAKE_CURRENT_BINARY_DIR}/${target}.map")
    file(CONFIGURE OUTPUT "${exports}" CONTENT "{ global: ${pattern}; local: *; };\n")
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file_name})
    target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}" LINKER:-z,defs LINKER:-z,nodelete
                        LINKER:-Bsymbolic)
endfunction()
