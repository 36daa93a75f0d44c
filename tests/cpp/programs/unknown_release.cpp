// Stands in for a libopenvino that has yet to be released.
#include <dlfcn.h>

#include <cstdio>
#include <exception>

#pragma GCC visibility push(default)
extern "C" {

struct Version {
    const char* build;
    const char* description;
};

Version get_openvino_version() { return {"2031.2.0-1-future", ""}; }

/// Does what ov::Core does with a plugin, and prints the refusal.
void load_plugin(const char* file) {
    try {
        reinterpret_cast<void (*)(void*)>(dlsym(dlopen(file, RTLD_NOW), "create_plugin_engine"))(nullptr);
    } catch (const std::exception& error) {
        std::puts(error.what());
    }
}
}
#pragma GCC visibility pop
