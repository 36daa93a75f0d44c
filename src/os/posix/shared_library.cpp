#include "os/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <span>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/file_system.hpp"
#include "os/posix/link_library.hpp"

namespace opennpu {

namespace {

const char kAnchor = 0;

}  // namespace

SharedLibrary::SharedLibrary(std::string name, Scope scope)
    : name_(std::move(name)),
      handle_(dlopen(name_.c_str(), RTLD_NOW | (scope == Scope::Global ? RTLD_GLOBAL : RTLD_LOCAL) | RTLD_NODELETE)) {
    if (handle_ == nullptr) {
        // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps this text per thread.
        throw Error(fmt::format("The library {} cannot be loaded.", quote(name_)), printable(dlerror()) + ".");
    }
}

SharedLibrary SharedLibrary::bound_to(const std::filesystem::path& provider, const char* symbol,
                                      const std::filesystem::path& file) {
    // A provider that the program links is in sight of every library. One that Python has loaded is not.
    const void* const in_sight = dlsym(dlopen(nullptr, RTLD_NOW), symbol);
    if (in_sight == nullptr || file_holding(in_sight) != provider) {
        try {
            const SharedLibrary link(file_in_memory("opennpu-link", as_bytes(link_library({provider, file}))));
        } catch (const Error& error) {
            throw Error(fmt::format("The library {} cannot be loaded.", quote(file.string())), error.reason(),
                        "check that /proc is mounted, or install OpenNPU again.");
        }
    }
    return SharedLibrary(file);
}

std::optional<SharedLibrary> SharedLibrary::if_loaded(const char* name) {
    return dlopen(name, RTLD_NOW | RTLD_NOLOAD) != nullptr ? std::optional<SharedLibrary>(name) : std::nullopt;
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

std::size_t SharedLibrary::size_of(const char* symbol) const {
    Dl_info file{};
    void* entry = nullptr;
    const bool is_found = dladdr1(address_of(symbol, /*required=*/false), &file, &entry, RTLD_DL_SYMENT) != 0;
    return is_found && entry != nullptr ? static_cast<const ElfW(Sym)*>(entry)->st_size : 0;
}

std::filesystem::path file_holding(const void* address) {
    struct Search {
        std::uintptr_t address;
        const char* name;
    } search{reinterpret_cast<std::uintptr_t>(address), nullptr};
    const auto examine = [](dl_phdr_info* file, std::size_t /*size*/, void* state) {
        auto& wanted = *static_cast<Search*>(state);
        for (const ElfW(Phdr) & segment : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
            if (segment.p_type == PT_LOAD && wanted.address - file->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
                wanted.name = file->dlpi_name;
            }
        }
        return wanted.name != nullptr ? 1 : 0;
    };
    if (dl_iterate_phdr(examine, &search) == 0) {
        return {};
    }
    return *search.name == '\0' ? std::filesystem::read_symlink("/proc/self/exe")
                                : std::filesystem::absolute(search.name);
}

std::vector<std::filesystem::path> loaded_libraries() {
    std::vector<std::filesystem::path> files;
    const auto add = [](dl_phdr_info* file, std::size_t /*size*/, void* list) {
        static_cast<decltype(files)*>(list)->emplace_back(file->dlpi_name);
        return 0;
    };
    dl_iterate_phdr(add, &files);
    return files;
}

const std::filesystem::path& library_folder(const char* given) {
    // Never destroyed: other threads may still ask while the process exits.
    static const auto* const folder = [&] {
        if (given != nullptr) {
            return new std::filesystem::path(given);
        }
        const auto own = std::filesystem::weakly_canonical(file_holding(&kAnchor)).parent_path();
        const auto below = own.filename() == "families" ? own.parent_path() : own;
        return new std::filesystem::path(own.filename() == "bin" ? own.parent_path() / "lib" : below);
    }();
    return *folder;
}

}  // namespace opennpu
