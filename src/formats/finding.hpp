#pragma once

#include <string>

namespace opennpu {

/// Something that the virtual NPU can do, and the machine that it stands for would not.
struct Finding {
    /// Empty if it is about no one node, and so is its type.
    std::string node;
    std::string type;
    /// A whole sentence, which names the node.
    std::string message;
    /// What to try, if that is known.
    std::string hint;

    bool operator==(const Finding&) const = default;
};

}  // namespace opennpu
