#include "base/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace opennpu {

namespace {

const char kAnchor = 0;

}  // namespace

SharedLibrary::SharedLibrary(std::string name)
    : name_(std::move(name)), handle_(dlopen(name_.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)) {
    if (handle_ == nullptr) {
        // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps this text per thread.
        throw Error(fmt::format("The library {} cannot be loaded.", quote(name_)), printable(dlerror()) + ".");
    }
}

void* SharedLibrary::address_of(const char* symbol, bool required) const {
    void* address = dlsym(handle_, symbol);
    if (address == nullptr && required) {
        throw Error(fmt::format("The library {} cannot be used.", quote(name_)),
                    fmt::format("{} has no function {}, so it is too old or another kind of library.", printable(name_),
                                symbol));
    }
    return address;
}

std::filesystem::path file_holding(const void* address) {
    Dl_info info{};
    void* entry = nullptr;
    if (dladdr1(address, &info, &entry, RTLD_DL_LINKMAP) == 0) {
        return {};
    }
    const std::string_view name = static_cast<const link_map*>(entry)->l_name;
    return name.empty() ? std::filesystem::read_symlink("/proc/self/exe") : std::filesystem::absolute(name);
}

const std::filesystem::path& library_folder() {
    // Never destroyed: other threads may still ask while the process exits.
    static const auto* const folder = [] {
        const auto own = std::filesystem::weakly_canonical(file_holding(&kAnchor)).parent_path();
        return new std::filesystem::path(own.filename() == "bin" ? own.parent_path() / "lib" : own);
    }();
    return *folder;
}

}  // namespace opennpu
