#include "openvino/releases/installation.hpp"
#include "os/shared_library.hpp"
#include "tools/blobs/portable_trial.hpp"

namespace opennpu {

Command trial_command(const PortableTrial& trial, const std::string& profile_text) {
    return {library_folder() / "../bin/opennpu",
            {kPortableTrialCommand, "--", trial.file, profile_text, trial.repairs ? "true" : "false", trial.shape},
            {{"OPENNPU_OPENVINO", require_openvino().parent_path()}}};
}

}  // namespace opennpu
