// What `opennpu exec` puts into LD_AUDIT. The dynamic loader asks it about each library that a program opens, so it
// can answer with ours: no file of OpenVINO's changes, and a program that never uses the NPU loads nothing more.
// It lives apart from the program, with a C library of its own, and so uses nothing that needs libstdc++.
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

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

constexpr std::array<Redirection, 3> kRedirections{{
    {"plugin", "libopenvino_intel_npu_plugin.so", "libopennpu_plugin.so"},
    {"loader", "libze_loader.so.1", "libopennpu_virtual.so"},
    {"compiler", "libopenvino_intel_npu_compiler_loader.so", "libopennpu_virtual.so"},
}};

using Path = std::array<char, PATH_MAX>;

// The loader holds its lock during every call here.
std::array<Path, kRedirections.size()> targets;
Path other_openvino;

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

unsigned la_objopen(link_map* map, Lmid_t /*lmid*/, uintptr_t* /*cookie*/) {
    const std::string_view name = file_name(map->l_name);
    if (name.starts_with("libopenvino.so.") && name != OPENNPU_OPENVINO_SONAME) {
        static_cast<void>(std::snprintf(other_openvino.data(), PATH_MAX, "%s", map->l_name));
    }
    return 0;  // Calls between libraries are not watched, and so not slowed.
}

char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned flag) {
    for (std::size_t index = 0; flag == LA_SER_ORIG && index < kRedirections.size(); ++index) {
        if (targets[index][0] == '\0' || file_name(name) != kRedirections[index].from) {
            continue;
        }
        if (other_openvino[0] != '\0') {
            dprintf(
                STDERR_FILENO,
                "opennpu exec: this program has no NPU.\nDetail: it uses %s, and OpenNPU was built for OpenVINO %s.\n"
                "Hint: run it with that release: `pip install openvino==%s`.\n",
                other_openvino.data(), OPENNPU_OPENVINO_RELEASE, OPENNPU_OPENVINO_RELEASE);
            return nullptr;
        }
        return targets[index].data();
    }
    return const_cast<char*>(name);
}

#pragma GCC visibility pop
