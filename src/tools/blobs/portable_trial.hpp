// Finds out whether a machine's compiler takes a bundle's portable model, or the IR that an EPContext model wraps. Only
// a compile can tell, and that needs OpenVINO, which `check` does not load. So a child process loads the file on a
// virtual NPU with that profile.
#pragma once

#include <filesystem>

#include "base/error.hpp"
#include "compat/judgement.hpp"
#include "compat/profile.hpp"
#include "os/command.hpp"

namespace opennpu {

inline constexpr const char* kPortableTrialCommand = "try-portable";

struct PortableTrial {
    /// A bundle of ours, or the XML of an IR.
    std::filesystem::path file;
    /// OpenNPU's plugin compiles it, and not Intel's.
    bool repairs = true;
    /// The value of OPENNPU_SHAPE.
    std::string shape;

    auto operator<=>(const PortableTrial&) const = default;
};

/// What starts the child. Throws `Error` if what it needs is missing.
Command trial_command(const PortableTrial& trial, const std::string& profile_text);

/// Returns the last line that the child prints, given the error of its import if there was one.
std::string trial_answer(const std::optional<Error>& refusal);

/// Waits for the child. The verdict is `NotApplicable` if the trial cannot be made, as when OpenVINO is missing.
Judgement try_portable_model(const PortableTrial& trial, const Profile& machine);

}  // namespace opennpu
