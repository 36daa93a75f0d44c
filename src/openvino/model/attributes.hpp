#pragma once

#include <map>
#include <openvino/core/node.hpp>
#include <string>
#include <vector>

namespace opennpu {

/// A copy of an operation's attributes under their names in an IR, so that one piece of code serves all versions of the
/// operation. It has texts, flags, integers and lists of integers, and skips other types.
struct Attributes {
    explicit Attributes(ov::Node& node);

    /// A text attribute, or "true" or "false" for a flag. Empty if the operation has no such attribute.
    std::string text(const std::string& name) const;

    std::map<std::string, std::string> texts;
    /// A single integer is stored as a list of one.
    std::map<std::string, std::vector<std::int64_t>> lists;
};

}  // namespace opennpu
