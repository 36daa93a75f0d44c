#include "openvino/releases/installation.hpp"
#include "os/shared_library.hpp"
#include "tools/blobs/portable_trial.hpp"

namespace opennpu {

// Only Intel's plugin is at hand. It makes no repairs, so on a Linux machine a model may do better than is found here.
Command trial_command(const PortableTrial& trial, const std::string& profile_text) {
    // Without CI=true, importing openvino sends usage telemetry.
    return {require_python(),
            {(library_folder() / "portable_trial.py").string(), trial.file.string(), profile_text, trial.shape},
            {{"CI", "true"}}};
}

}  // namespace opennpu
