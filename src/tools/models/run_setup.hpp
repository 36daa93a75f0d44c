// The decisions of `run` that need no OpenVINO, and so are built once: what the file is, and where it runs.
#pragma once

#include "tools/terminal/commands.hpp"

namespace opennpu::cli {

struct BlobFacts {
    std::string descriptor;
    bool is_raw;
    bool is_bundle;
    bool has_several_shapes;
};

/// Returns nothing if the file is a model. Throws `Error` if it is a blob that the flags do not suit.
std::optional<BlobFacts> blob_in(const RunFlags& flags, bool config_names_weights);

/// Returns the profile to run on if the user has named none, which is empty for real hardware. Without an NPU it picks
/// a virtual one that fits the blob, and prints a note.
std::string default_machine(const std::optional<BlobFacts>& blob);

}  // namespace opennpu::cli
