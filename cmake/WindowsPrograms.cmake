# The process that holds Intel's compiler for Windows, which runs under Wine.
find_program(OPENNPU_MINGW x86_64-w64-mingw32-g++)
if(NOT OPENNPU_MINGW)
    message(STATUS "MinGW was not found, so this build cannot run Intel's Windows compiler.")
    return()
endif()
set(source "${PROJECT_SOURCE_DIR}/src/intel_compiler/server/windows_main.cpp")
set(program "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/opennpu-compiler.exe")
add_custom_command(OUTPUT "${program}" DEPENDS "${source}" DEPFILE windows.d
                   COMMAND "${OPENNPU_MINGW}" -std=c++20 -O2 -Wall -Wextra -Wno-missing-field-initializers -municode
                           -static -s -Wl,--no-insert-timestamp -Wl,--stack,16777216 "-I${PROJECT_SOURCE_DIR}/src"
                           -MD -MF windows.d "${source}" -o "${program}")
add_custom_target(compiler_server_for_windows ALL DEPENDS "${program}")
install(PROGRAMS "${program}" DESTINATION lib)
