opennpu_module(bridge/library MODULE core/intel_compiler core/vcl)
opennpu_loadable(${target} opennpu_bridge "vcl*; opennpu_is_bridge; opennpu_microseconds_in_compiler")

opennpu_module(bridge/server INTERFACE core/protocol)
opennpu_module(bridge/linux EXECUTABLE bridge/server)
set_target_properties(${target} PROPERTIES OUTPUT_NAME opennpu-compiler
                                           RUNTIME_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
configure_file(unpack_compiler.py "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/unpack_compiler.py" COPYONLY)
install(TARGETS bridge_library bridge_linux DESTINATION lib)
install(FILES unpack_compiler.py DESTINATION lib)

find_program(OPENNPU_MINGW x86_64-w64-mingw32-g++)
if(NOT OPENNPU_MINGW)
    message(STATUS "MinGW was not found, so this build cannot run Intel's Windows compiler.")
    return()
endif()
set(program "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/opennpu-compiler.exe")
add_custom_command(OUTPUT "${program}" DEPENDS windows/main.cpp DEPFILE windows.d
                   COMMAND "${OPENNPU_MINGW}" -std=c++20 -O2 -Wall -Wextra -Wno-missing-field-initializers -municode
                           -static -s -Wl,--no-insert-timestamp -Wl,--stack,16777216 "-I${PROJECT_SOURCE_DIR}/src"
                           -MD -MF windows.d "${CMAKE_CURRENT_SOURCE_DIR}/windows/main.cpp" -o "${program}")
add_custom_target(bridge_windows ALL DEPENDS "${program}")
install(PROGRAMS "${program}" DESTINATION lib)
