#include "level_zero/discovery/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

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

std::uint32_t hexadecimal_in(const fs::path& file) {
    std::string text;
    std::ifstream(file) >> text;
    return text.starts_with("0x") ? parse_integer<std::uint32_t>(text.substr(2), 16).value_or(0) : 0;
}

bool is_present(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

/// Where links lead.
fs::path real_file(const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(path, ignored);
}

class Examination {
public:
    explicit Examination(const SystemTree& system) : root_(system.root), folders_(system.library_folders) {
        for (const char* folder : {"usr/local/lib", "usr/local/lib64", "usr/local/lib/x86_64-linux-gnu",
                                   "usr/lib/x86_64-linux-gnu", "usr/lib64", "usr/lib", "lib/x86_64-linux-gnu"}) {
            folders_.push_back(root_ / folder);
        }
        for (const fs::path& device : entries_of(root_ / "sys/bus/pci/devices", "")) {
            const std::string_view found = architecture_of(hexadecimal_in(device / "device"));
            if (hexadecimal_in(device / "vendor") == 0x8086 && found != kAutoDetect) {
                pci_device_ = device;
                architecture_ = found;
            }
        }
        nodes_ = entries_of(root_ / "dev/accel", "accel");
    }

    Layer pci_device() const {
        if (pci_device_.empty()) {
            return {
                "PCI device", false, "no Intel NPU is on the PCI bus.",
                "on a Core Ultra, enable the NPU in the BIOS, or pass it to the virtual machine. Without one, use a "
                "virtual NPU: OPENNPU_VIRTUAL=lunar-lake."};
        }
        return {"PCI device", true, fmt::format("NPU {} at {}.", architecture_, pci_device_.filename().string())};
    }

    Layer kernel_module() const {
        if (!is_present(root_ / "sys/module/intel_vpu")) {
            return {"kernel module", false, "intel_vpu is not loaded.",
                    "run `sudo modprobe intel_vpu`. If it is missing, install Linux 6.8 or later."};
        }
        return {"kernel module", true, "intel_vpu is loaded."};
    }

    Layer firmware() const {
        const std::string prefix =
            fmt::format("vpu_{}", architecture_.empty() ? "" : std::string(architecture_.substr(0, 2)) + "xx");
        for (const char* folder : {"lib/firmware/updates/intel/vpu", "lib/firmware/intel/vpu"}) {
            if (const auto files = entries_of(root_ / folder, prefix); !files.empty()) {
                return {"firmware", true, files.back().string()};
            }
        }
        if (!nodes_.empty()) {  // A container sees the device and not the host's firmware.
            return {"firmware", true, "no file is in sight, but the kernel has started the device."};
        }
        return {"firmware", false, fmt::format("there is no {}* in /lib/firmware/intel/vpu.", prefix),
                fmt::format("install intel-fw-npu {}, then reload intel_vpu.", kDriverReleases)};
    }

    Layer device_node() const {
        if (nodes_.empty()) {
            return {
                "device node", false, "there is no /dev/accel/accel*.",
                "in a container, pass `--device /dev/accel`. Otherwise read `sudo dmesg | grep vpu`: the kernel may "
                "be older than the NPU."};
        }
        return {"device node", true, nodes_.front().string()};
    }

    Layer permission() const {
        if (std::none_of(nodes_.begin(), nodes_.end(), may_read_and_write)) {
            return {"permission", false, "this user cannot open a device node.",
                    "run `sudo usermod -aG render $USER` and log in again. The node must belong to that group."};
        }
        return {"permission", true, "this user can open the device node."};
    }

    Layer loader() const {
        const fs::path file = library(ze::kLoaderName);
        if (file.empty()) {
            return {"loader", false, fmt::format("{} is not installed.", ze::kLoaderName),
                    "install the Level Zero loader: libze1, or level-zero from github.com/oneapi-src/level-zero."};
        }
        return {"loader", true, file.string()};
    }

    Layer loader_version() const {
        // Only from 1.17.17 on does the loader look for the driver under its current name.
        const Version oldest = library(kDriverName).empty() ? Version{1, 10} : Version{1, 17, 17};
        constexpr std::string_view kStem = "libze_loader.so.";
        const std::string name = real_file(library(ze::kLoaderName)).filename();
        const auto version = name.starts_with(kStem) ? Version::parse(name.substr(kStem.size()), 3) : std::nullopt;
        if (name.empty()) {
            return {"loader version", false, "there is no loader.", "install one."};
        }
        if (version && *version < oldest) {
            return {
                "loader version", false,
                fmt::format("the loader is {}, and {} is needed.", version->text(), oldest.text()),
                "replace it with the release that the NPU driver's notes name, from github.com/oneapi-src/level-zero."};
        }
        return {"loader version", true, version ? version->text() : "its file's name does not tell."};
    }

    Layer user_mode_driver() const {
        const fs::path file = library(kDriverName).empty() ? library(kOldDriverName) : library(kDriverName);
        if (file.empty()) {
            return {"user-mode driver", false, fmt::format("{} is not installed.", kDriverName),
                    fmt::format("install intel-level-zero-npu {}.", kDriverReleases)};
        }
        return {"user-mode driver", true, real_file(file).string()};
    }

    Layer leftover_driver() const {
        const fs::path current = library(kDriverName);
        const fs::path old = library(kOldDriverName);
        if (!current.empty() && !old.empty() && real_file(current) != real_file(old)) {
            return {"leftover driver", false, fmt::format("the old {} lies beside the current driver.", old.string()),
                    "remove it: the loader may take the old one."};
        }
        return {"leftover driver", true, "none."};
    }

    Layer compiler() const {
        for (const char* name : {"libnpu_driver_compiler.so", vcl::kLibraryName, "libvpux_driver_compiler.so"}) {
            if (const fs::path file = library(name); !file.empty()) {
                return {"compiler", true, file.string()};
            }
        }
        return {
            "compiler", false, "none is installed, so nothing can be compiled. See `opennpu compiler`.",
            fmt::format("install intel-driver-compiler-npu {}, or run `opennpu compiler install`.", kDriverReleases)};
    }

    Layer openvino() const {
        for (const fs::path& folder : folders_) {
            const fs::path file = openvino_in(folder);
            if (const auto release = release_in_name(file)) {
                // Another system has an OpenNPU of its own.
                const auto serves = [&](const Family& family) {
                    return family.serves(*release) && (family.is_built || root_ != "/");
                };
                if (std::any_of(families().begin(), families().end(), serves)) {
                    return {"OpenVINO", true, fmt::format("{} in {}", release->text(), real_file(folder).string())};
                }
                return {"OpenVINO", false,
                        fmt::format("{} is {}, and OpenNPU was built for {}.", file.string(), release->text(),
                                    served_releases()),
                        served_release_advice()};
            }
        }
        return {"OpenVINO", false, "it was not found.", served_release_advice()};
    }

private:
    static constexpr const char* kDriverName = "libze_intel_npu.so.1";
    static constexpr const char* kOldDriverName = "libze_intel_vpu.so.1";

    fs::path library(const char* name) const {
        const auto found = std::find_if(folders_.begin(), folders_.end(),
                                        [&](const fs::path& folder) { return is_present(folder / name); });
        return found == folders_.end() ? fs::path() : *found / name;
    }

    fs::path root_;
    std::vector<fs::path> folders_;
    fs::path pci_device_;
    std::string_view architecture_;
    std::vector<fs::path> nodes_;
};

}  // namespace

SystemTree SystemTree::of_this_process(const fs::path& openvino_folder) {
    SystemTree system;
    if (!openvino_folder.empty()) {
        system.library_folders.push_back(openvino_folder);
    }
    const std::string search_path = environment("LD_LIBRARY_PATH").value_or("");
    for (const std::string_view folder : split(search_path, ':')) {
        if (!folder.empty()) {
            system.library_folders.emplace_back(folder);
        }
    }
    return system;
}

std::vector<Layer> diagnose(const SystemTree& system) {
    const Examination of(system);
    return {of.pci_device(),      of.kernel_module(), of.firmware(),       of.device_node(),
            of.permission(),      of.loader(),        of.loader_version(), of.user_mode_driver(),
            of.leftover_driver(), of.compiler(),      of.openvino()};
}

Error explain_missing_device(const Error& from_level_zero, const SystemTree& system) {
    for (const Layer& layer : diagnose(system)) {
        if (!layer.healthy) {
            return Error(ErrorKind::NoDevice, "There is no NPU.", fmt::format("{}: {}", layer.name, layer.finding),
                         layer.fix);
        }
    }
    return Error(ErrorKind::NoDevice, "There is no NPU.", from_level_zero.reason(),
                 from_level_zero.hint().empty() ? "run `opennpu doctor`." : from_level_zero.hint());
}

}  // namespace opennpu
