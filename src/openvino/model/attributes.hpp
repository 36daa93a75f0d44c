#pragma once

#include <map>
#include <openvino/core/node.hpp>
#include <string>
#include <vector>

namespace opennpu {

/// An operation's attributes by their names in an IR, whatever its version.
struct Attributes {
    explicit Attributes(ov::Node& node);

    /// Empty if it has no such attribute. A flag is "true" or "false".
    std::string text(const std::string& name) const;
    /// One for a number, and any count for a list.
    std::vector<std::int64_t> numbers(const std::string& name) const;

    std::map<std::string, std::string> texts;
    std::map<std::string, std::vector<std::int64_t>> lists;
};

}  // namespace opennpu
