// Where Intel's compiler is on this machine, and how its process is started. Nothing here starts one.
#pragma once

#include "base/system.hpp"
#include "os/command.hpp"

namespace opennpu {

inline constexpr const char* kBridgeLibrary = "libopennpu_bridge.so";
/// With this in NPU_COMPILATION_MODE_PARAMS, Intel's compiler writes the times that it plans for into the working
/// folder.
inline constexpr const char* kScheduleTraceSetting = "enable-schedule-trace=true";
inline constexpr const char* kInstallAdvice =
    kIsWindows ? "that needs Linux: run it there or in WSL, or leave out +real-compiler."
               : "run `opennpu compiler install`, which sets up Intel's compiler for Windows under Wine.";

/// OPENNPU_HOME, or else a folder in the user's data folder. Empty if there is neither.
std::filesystem::path opennpu_home();

struct CompilerLocation {
    /// The Linux library, or the folder of the Windows one.
    std::filesystem::path path;
    bool is_for_windows = false;
    /// Whether it came with an OpenVINO that is in use.
    bool is_openvinos = false;
    /// The OpenVINO release that the Windows compiler came from.
    std::string release;
    /// A text that changes whenever the compiler may have changed. Stored answers are keyed by it.
    std::string identity;

    /// The Windows compiler in `folder`, or nothing unless a whole installation is there.
    static std::optional<CompilerLocation> for_windows(const std::filesystem::path& folder);

    /// The command that starts a server for this compiler. Throws `Error` if Wine or our Windows program is missing.
    Command command() const;
};

/// All compilers on this machine, best first: OpenVINO's own Linux library, other Linux libraries, then the Windows
/// one.
std::vector<CompilerLocation> find_intel_compilers();

/// Runs a program in the Wine prefix of a Windows compiler's folder, with no display and no downloads. Throws `Error`
/// if Wine or our Windows program is missing.
Command under_wine(const std::filesystem::path& folder, std::vector<std::string> arguments);

}  // namespace opennpu
