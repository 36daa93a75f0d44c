// For LD_PRELOAD: Intel's plugin stays loaded when its core goes. Every other library is closed as usual.
#include <dlfcn.h>
#include <link.h>

#include <string_view>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
extern "C" int dlclose(void* library) noexcept {
    static auto* const close = reinterpret_cast<decltype(dlclose)*>(dlsym(RTLD_NEXT, "dlclose"));
    const link_map* file = nullptr;
    const bool is_kept = dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&file)) == 0 &&
                         std::string_view(file->l_name).ends_with("/libopenvino_intel_npu_plugin.so");
    return is_kept ? 0 : close(library);
}
