// A driver holds an argument's name in 255 bytes, and cuts a longer one. Plugins pair a state's two arguments, and a
// port with its shape, by those names.
#pragma once

#include <string>
#include <string_view>

namespace opennpu {

/// The name itself if it fits behind any of a graph's prefixes, and otherwise its start with a checksum of the whole.
std::string fitting_name(std::string_view name);

/// The hidden state that says whether a state with an initializer has a value yet. `state` is a fitting name.
std::string started_flag_name(const std::string& state);

}  // namespace opennpu
