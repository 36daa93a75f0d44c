# Each module names what it may use; docs/architecture.md has the same table. Only `family` can see OpenVINO.
add_subdirectory(core)
if(OPENNPU_BUILD_FUZZERS)
    return()
endif()

# A family with the std::string of C++03 needs all that it links built that way too.
if(OPENNPU_BUILT_FAMILIES MATCHES "-cxx03")
    set(STRINGS_SUFFIX -cxx03)
    add_subdirectory(core core-cxx03 EXCLUDE_FROM_ALL)
    unset(STRINGS_SUFFIX)
endif()
foreach(FAMILY ${OPENNPU_BUILT_FAMILIES})
    add_subdirectory(family family-${FAMILY})
endforeach()

add_subdirectory(virtual)
add_subdirectory(bridge)
add_subdirectory(front)
