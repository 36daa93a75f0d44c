// What `opennpu exec` puts into LD_AUDIT. The dynamic loader asks it about each library that a program opens, so it
// can answer with ours: no file of OpenVINO's changes, and a program that never uses the NPU loads nothing more.
// It lives apart from the program, with a C library of its own, and so uses nothing that needs libstdc++.
#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

struct Redirection {
    /// Its word in OPENNPU_REDIRECT.
    std::string_view word;
    std::string_view from;
    const char* to;
};

constexpr std::array<Redirection, 4> kRedirections{{
    {"plugin", "libopenvino_intel_npu_plugin.so", "libopennpu_plugin.so"},
    {"loader", "libze_loader.so.1", "libopennpu_virtual.so"},
    {"compiler", "libopenvino_intel_npu_compiler_loader.so", "libopennpu_virtual.so"},
    {"compiler", "libopenvino_intel_npu_compiler.so", "libopennpu_virtual.so"},  // Its name until OpenVINO 2026.1.
}};

/// How our plugin spells the path when it wants Intel's real plugin, for NPUW. OpenVINO never writes a path like this.
constexpr std::string_view kIntelsOwnPlugin = "/././libopenvino_intel_npu_plugin.so";

using Path = std::array<char, PATH_MAX>;

// The path that replaces each redirection's file, or empty if it is off. The loader's lock guards it in every call.
std::array<Path, kRedirections.size()> targets;

std::string_view file_name(const char* path) {
    std::string_view name = path;
    name.remove_prefix(name.rfind('/') + 1);
    return name;
}

}  // namespace

#pragma GCC visibility push(default)

unsigned la_version(unsigned version) {
    const char* words = std::getenv("OPENNPU_REDIRECT");  // NOLINT(concurrency-mt-unsafe): there is no thread yet.
    Dl_info self{};
    if (words == nullptr || dladdr(&targets, &self) == 0) {
        return version;
    }
    const auto folder_size = static_cast<int>(file_name(self.dli_fname).data() - self.dli_fname);
    for (std::size_t index = 0; index < kRedirections.size(); ++index) {
        if (std::string_view(words).find(kRedirections[index].word) != std::string_view::npos) {
            static_cast<void>(std::snprintf(targets[index].data(), PATH_MAX, "%.*s%s", folder_size, self.dli_fname,
                                            kRedirections[index].to));
        }
    }
    return version;
}

char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned flag) {
    if (std::string_view(name).ends_with(kIntelsOwnPlugin)) {
        return const_cast<char*>(name);
    }
    for (std::size_t index = 0; flag == LA_SER_ORIG && index < kRedirections.size(); ++index) {
        if (targets[index][0] != '\0' && file_name(name) == kRedirections[index].from) {
            return targets[index].data();
        }
    }
    return const_cast<char*>(name);
}

#pragma GCC visibility pop
