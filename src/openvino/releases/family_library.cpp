#include "openvino/releases/family_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.hpp"
#include "openvino/releases/link_library.hpp"
#include "os/files.hpp"

namespace opennpu {
namespace {

/// The one function of libopenvino that is the same in every release.
constexpr const char* kVersionFunction = "get_openvino_version";
struct BuildText {
    const char* number;
    const char* description;
};

/// `ov::Model::get_name`, as it is spelled only with the strings of C++11.
constexpr const char* kFunctionWithNewStrings = "_ZNK2ov5Model8get_nameB5cxx11Ev";

}  // namespace

const Family& family_of(const std::filesystem::path& openvino) {
    const SharedLibrary library(openvino);
    const std::string_view build = library.require<BuildText()>(kVersionFunction)().number;
    const Version release = Version::of_build(build);
    const bool new_strings = library.find<void>(kFunctionWithNewStrings) != nullptr;
    for (const Family& family : families()) {
        if (family.is_built && family.serves(release) && family.new_strings == new_strings) {
            return family;
        }
    }
    throw unserved_release(fmt::format("the program uses OpenVINO {}{}, in {}.", printable(build),
                                       new_strings ? "" : " with the strings of C++03", quote(openvino.string())));
}

std::filesystem::path family_file(std::string_view part, const Family& family) {
    return library_folder() / "families" / fmt::format("libopennpu_{}-{}.so", part, family.name);
}

SharedLibrary open_bound_to(const std::filesystem::path& openvino, const std::filesystem::path& file) {
    // A program that links OpenVINO shows it to every library. Python does not, and may hold two.
    const void* const in_sight = dlsym(dlopen(nullptr, RTLD_NOW), kVersionFunction);
    if (in_sight == nullptr || file_holding(in_sight) != openvino) {
        try {
            const SharedLibrary link(file_in_memory("opennpu-link", as_bytes(link_library({openvino, file}))));
        } catch (const Error& error) {
            throw Error(fmt::format("The library {} cannot be loaded.", quote(file.string())), error.reason(),
                        "check that /proc is mounted, or install OpenNPU again.");
        }
    }
    return SharedLibrary(file);
}

SharedLibrary open_with_openvino(std::string_view part, const std::filesystem::path& openvino) {
    const SharedLibrary library(openvino, SharedLibrary::Scope::Global);
    return SharedLibrary(family_file(part, family_of(openvino)));
}

std::filesystem::path file_in_memory(const char* name, Bytes contents) {
    const auto failure = [](int cause) {
        return Error("A library cannot be made in memory.", system_message(cause) + ".");
    };
    if (contents.size() > largest_file_size()) {
        throw failure(EFBIG);
    }
    // It stays open: the loader knows a library by its path, and would take the next file with this number for it.
    const int file = memfd_create(name, MFD_CLOEXEC);
    if (file < 0 || write(file, contents.data(), contents.size()) != std::ssize(contents)) {
        const int cause = errno;
        close(file);
        throw failure(cause);
    }
    // Not /proc/self, which a debugger would take for its own.
    std::error_code ignored;
    return "/proc" / std::filesystem::read_symlink("/proc/self", ignored) / "fd" / std::to_string(file);
}

}  // namespace opennpu
