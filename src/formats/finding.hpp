#pragma once

#include <string>

namespace opennpu {

/// Something that the virtual NPU can do, but that the machine it stands for would refuse.
struct Finding {
    /// The node's name and its type of operation. Both are empty if the finding is about no single node.
    std::string node;
    std::string type;
    /// A whole sentence, which names the node.
    std::string message;
    /// What to try, if that is known.
    std::string hint;

    bool operator==(const Finding&) const = default;
};

}  // namespace opennpu
