// Names of a graph's arguments. A driver holds one in 255 bytes, and cuts a longer one. Plugins pair a state's two
// arguments, and a port with its shape, by name, so names must stay distinct within that length. The prefixes are in
// src/plugins/intel_npu/src/al/include/intel_npu/prefix.hpp of openvinotoolkit/openvino.
#pragma once

#include <string>
#include <string_view>

namespace opennpu {

/// The name itself if it fits behind any of a graph's prefixes, and otherwise its start with a checksum of the whole.
std::string fitting_name(std::string_view name);

/// The name of the hidden state that says whether a state with an initializer has a value yet. `state` is a
/// `fitting_name`.
std::string started_flag_name(const std::string& state);

}  // namespace opennpu
