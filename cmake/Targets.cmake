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

# No loop but the checksum's gains from -O3, and it has its own flags.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
# These modules run once for a command or a compile, so they are optimized for a quick build.
set(OPENNPU_COLD_MODULES "^(front/(cli|binding|inspecting|terminal)|family/(commands|running|compiler)|core/intel_compiler)$")

# The build tree has the layout of an installation, so that each binary finds the others in the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

# The descriptors of the C interfaces share a base, which makes offsetof "conditionally supported".
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-invalid-offsetof
                    -Wno-missing-field-initializers -ffunction-sections -fdata-sections
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow>)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
if(OPENNPU_SANITIZERS)
    add_compile_options(-fsanitize=${OPENNPU_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${OPENNPU_SANITIZERS})
endif()

# The target of src/<folder>. A folder that is built more than once has a suffix, which the caller's directory sets:
# FAMILY_SUFFIX under src/family, and STRINGS_SUFFIX for the rest. Any other name is a target already.
function(opennpu_target_name result name)
    if(name MATCHES "^family/")
        string(APPEND name "${FAMILY_SUFFIX}")
    elseif(name MATCHES "/")
        string(APPEND name "${STRINGS_SUFFIX}")
    endif()
    string(REPLACE "/" "_" name ${name})
    set(${result} ${name} PARENT_SCOPE)
endfunction()

# Lets a target use folders of src, and other targets.
function(opennpu_uses target scope)
    foreach(name ${ARGN})
        opennpu_target_name(used ${name})
        target_link_libraries(${target} ${scope} ${used})
    endforeach()
endfunction()

# Makes the target of src/<folder>, and sets `target` to its name. `kind` is that of add_library, or EXECUTABLE. The
# other arguments are what it may use: it is given the headers of no other folder, so it cannot include them.
function(opennpu_module folder kind)
    opennpu_target_name(name ${folder})
    file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp")
    set(scope PUBLIC)
    if(kind STREQUAL "EXECUTABLE")
        add_executable(${name} ${sources})
    elseif(kind STREQUAL "INTERFACE")
        add_library(${name} INTERFACE)
        set(scope INTERFACE)
    else()
        add_library(${name} ${kind} ${sources})
    endif()
    if(FAMILY IN_LIST OPENNPU_UNOPTIMIZED_FAMILIES AND NOT kind STREQUAL "INTERFACE" AND NOT folder STREQUAL "family/engine")
        target_compile_options(${name} PRIVATE -O0)
    elseif(folder MATCHES "${OPENNPU_COLD_MODULES}")
        target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
    endif()
    string(REPLACE "/" "_" flat ${folder})
    set(root "${PROJECT_BINARY_DIR}/include/${flat}")
    get_filename_component(parent "${root}/${folder}" DIRECTORY)
    file(MAKE_DIRECTORY "${parent}")
    file(CREATE_LINK "${PROJECT_SOURCE_DIR}/src/${folder}" "${root}/${folder}" SYMBOLIC)
    target_include_directories(${name} ${scope} "${root}")
    opennpu_uses(${name} ${scope} ${ARGN})
    set(target ${name} PARENT_SCOPE)
endfunction()

# A library that is opened at run time. It exports the names that match `pattern`, and is never unloaded: its
# threads, its exceptions and the tensors that it allocated may outlive the ov::Core that loaded it.
function(opennpu_loadable target file_name pattern)
    set(exports "${CMAKE_CURRENT_BINARY_DIR}/${target}.map")
    file(CONFIGURE OUTPUT "${exports}" CONTENT "{ global: ${pattern}; local: *; };\n")
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file_name})
    target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}" LINKER:-z,nodelete LINKER:-Bsymbolic)
    if(NOT target MATCHES "^family_")  # Those are given OpenVINO's symbols when they are opened.
        target_link_options(${target} PRIVATE LINKER:-z,defs)
    endif()
endfunction()
