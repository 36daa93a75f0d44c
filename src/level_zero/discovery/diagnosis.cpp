#include "level_zero/discovery/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "compat/platforms.hpp"
#include "level_zero/declarations/level_zero.hpp"
#include "level_zero/declarations/vcl.hpp"
#include "openvino/releases/families.hpp"
#include "openvino/releases/installation.hpp"
#include "os/file_system.hpp"
#include "os/files.hpp"

namespace opennpu {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDriverReleases = "from the releases of github.com/intel/linux-npu-driver";
constexpr const char* kDriverName = "libze_intel_npu.so.1";
constexpr const char* kOldDriverName = "libze_intel_vpu.so.1";

std::uint32_t hexadecimal_in(const fs::path& file) {
    std::string text;
    std::ifstream(file) >> text;
    return text.starts_with("0x") ? parse_integer<std::uint32_t>(text.substr(2), 16).value_or(0) : 0;
}

/// Follows symbolic links.
fs::path real_file(const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(path, ignored);
}

/// The first of these libraries that is in one of the folders. Empty if none is.
fs::path find_library(const std::vector<fs::path>& folders, std::initializer_list<const char*> names) {
    for (const char* name : names) {
        for (const fs::path& folder : folders) {
            if (is_present(folder / name)) {
                return folder / name;
            }
        }
    }
    return {};
}

/// A layer that reports `finding` if it is healthy, and otherwise `fault` and `fix`.
Layer examined(const char* name, bool healthy, const std::string& finding, const std::string& fault,
               const std::string& fix) {
    return {name, healthy, healthy ? finding : fault, healthy ? "" : fix};
}

Layer examine_firmware(const fs::path& root, std::string_view architecture, bool has_node) {
    const std::string prefix = architecture.empty() ? "vpu_" : fmt::format("vpu_{}xx", architecture.substr(0, 2));
    for (const char* folder : {"lib/firmware/updates/intel/vpu", "lib/firmware/intel/vpu"}) {
        if (const auto files = entries_of(root / folder, prefix); !files.empty()) {
            return {"firmware", true, files.back().string()};
        }
    }
    // A container sees the device, but not the host's firmware.
    return examined("firmware", has_node, "no file is in sight, but the kernel has started the device.",
                    fmt::format("there is no {}* in /lib/firmware/intel/vpu.", prefix),
                    fmt::format("install intel-fw-npu {}, then reload intel_vpu.", kDriverReleases));
}

Layer examine_loader_version(const fs::path& loader, bool driver_has_current_name) {
    // Loaders before 1.17.17 know the driver only by its old name (intel/linux-npu-driver, docs/overview.md).
    const Version oldest = driver_has_current_name ? Version{1, 17, 17} : Version{1, 10};
    constexpr std::string_view kStem = "libze_loader.so.";
    const std::string name = real_file(loader).filename();
    const auto version = name.starts_with(kStem) ? Version::parse(name.substr(kStem.size()), 3) : std::nullopt;
    if (!version) {
        return examined("loader version", !name.empty(), "its file's name does not tell.", "there is no loader.",
                        "install one.");
    }
    return examined(
        "loader version", *version >= oldest, version->text(),
        fmt::format("the loader is {}, and {} is needed.", version->text(), oldest.text()),
        "replace it with the release that the NPU driver's notes name, from github.com/oneapi-src/level-zero.");
}

Layer examine_openvino(const fs::path& root, const std::vector<fs::path>& folders) {
    for (const fs::path& folder : folders) {
        const fs::path file = openvino_in(folder);
        if (const auto release = release_in_name(file)) {
            // The families in this build say nothing about another system, which has an OpenNPU of its own.
            const auto serves = [&](const Family& family) {
                return family.serves(*release) && (family.is_built || root != "/");
            };
            return examined("OpenVINO", std::any_of(families().begin(), families().end(), serves),
                            fmt::format("{} in {}", release->text(), real_file(folder).string()),
                            fmt::format("{} is {}, and OpenNPU was built for {}.", file.string(), release->text(),
                                        served_releases()),
                            served_release_advice());
        }
    }
    return {"OpenVINO", false, "it was not found.", served_release_advice()};
}

std::vector<Layer> examine_kernel_side(const fs::path& root) {
    fs::path npu;
    std::string_view architecture;
    for (const fs::path& device : entries_of(root / "sys/bus/pci/devices", "")) {
        const std::string_view found = architecture_of(hexadecimal_in(device / "device"));
        if (hexadecimal_in(device / "vendor") == 0x8086 && found != kAutoDetect) {
            npu = device;
            architecture = found;
        }
    }
    const std::vector<fs::path> nodes = entries_of(root / "dev/accel", "accel");
    return {
        examined("PCI device", !npu.empty(), fmt::format("NPU {} at {}.", architecture, npu.filename().string()),
                 "no Intel NPU is on the PCI bus.",
                 "on a Core Ultra, enable the NPU in the BIOS, or pass it to the virtual machine. Without one, use a "
                 "virtual NPU: OPENNPU_VIRTUAL=lunar-lake."),
        examined("kernel module", is_present(root / "sys/module/intel_vpu"), "intel_vpu is loaded.",
                 "intel_vpu is not loaded.",
                 "run `sudo modprobe intel_vpu`. If it is missing, install Linux 6.8 or later."),
        examine_firmware(root, architecture, !nodes.empty()),
        examined("device node", !nodes.empty(), nodes.empty() ? "" : nodes.front().string(),
                 "there is no /dev/accel/accel*.",
                 "in a container, pass `--device /dev/accel`. Otherwise read `sudo dmesg | grep vpu`: the kernel may "
                 "be older than the NPU."),
        examined("permission", std::any_of(nodes.begin(), nodes.end(), may_read_and_write),
                 "this user can open the device node.", "this user cannot open a device node.",
                 "run `sudo usermod -aG render $USER` and log in again. The node must belong to that group."),
    };
}

std::vector<Layer> examine_libraries(const SystemTree& system) {
    std::vector<fs::path> folders = system.library_folders;
    for (const char* folder : {"usr/local/lib", "usr/local/lib64", "usr/local/lib/x86_64-linux-gnu",
                               "usr/lib/x86_64-linux-gnu", "usr/lib64", "usr/lib", "lib/x86_64-linux-gnu"}) {
        folders.push_back(system.root / folder);
    }
    const fs::path loader = find_library(folders, {ze::kLoaderName});
    const fs::path driver = find_library(folders, {kDriverName, kOldDriverName});
    const fs::path old_driver = find_library(folders, {kOldDriverName});
    const fs::path compiler =
        find_library(folders, {"libnpu_driver_compiler.so", vcl::kLibraryName, "libvpux_driver_compiler.so"});
    return {
        examined("loader", !loader.empty(), loader, fmt::format("{} is not installed.", ze::kLoaderName),
                 "install the Level Zero loader: libze1, or level-zero from github.com/oneapi-src/level-zero."),
        examine_loader_version(loader, driver.filename() == kDriverName),
        examined("user-mode driver", !driver.empty(), real_file(driver),
                 fmt::format("{} is not installed.", kDriverName),
                 fmt::format("install intel-level-zero-npu {}.", kDriverReleases)),
        examined("leftover driver", old_driver.empty() || real_file(old_driver) == real_file(driver), "none.",
                 fmt::format("the old {} lies beside the current driver.", old_driver.string()),
                 "remove it: the loader may take the old one."),
        examined(
            "compiler", !compiler.empty(), compiler,
            "none is installed, so nothing can be compiled. See `opennpu compiler`.",
            fmt::format("install intel-driver-compiler-npu {}, or run `opennpu compiler install`.", kDriverReleases)),
        examine_openvino(system.root, folders),
    };
}

}  // namespace

SystemTree SystemTree::of_this_process(const fs::path& openvino_folder) {
    SystemTree system{.library_folders = {openvino_folder}};
    const std::string search_path = environment("LD_LIBRARY_PATH").value_or("");
    std::ranges::copy(split(search_path, ':'), std::back_inserter(system.library_folders));
    std::erase(system.library_folders, fs::path());
    return system;
}

std::vector<Layer> diagnose(const SystemTree& system) {
    std::vector<Layer> layers = examine_kernel_side(system.root);
    const std::vector<Layer> libraries = examine_libraries(system);
    layers.insert(layers.end(), libraries.begin(), libraries.end());
    return layers;
}

}  // namespace opennpu
