// Whether a machine's compiler takes a bundle's portable model. Only a compile can tell, and that needs OpenVINO, which
// `check` does not load. So a child process imports the bundle on a virtual NPU with that profile. The last line that
// it prints is a JSON object, which has a "refusal" and a "hint" if the import failed.
#pragma once

#include <filesystem>

#include "compat/judgement.hpp"
#include "compat/profile.hpp"

namespace opennpu {

inline constexpr const char* kPortableTrialCommand = "try-portable";

/// `NotApplicable` if the trial cannot be made, as without OpenVINO.
Judgement try_portable_model(const std::filesystem::path& bundle, const Profile& machine);

}  // namespace opennpu
