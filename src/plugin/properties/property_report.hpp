// The plugin's options and metrics as one list. Making it may load the driver and a compiler.
#pragma once

#include <openvino/runtime/properties.hpp>

#include "plugin/device/settings.hpp"

namespace opennpu {

ov::PropertyMutability mutability_of(const Option& option);

/// SUPPORTED_PROPERTIES, in order of key.
std::vector<ov::PropertyName> listed_properties(const Settings& settings);

/// OPENNPU_PROPERTY_REPORT. scripts/generate.py makes the manual, the C++ header and the Python stubs from it.
std::string property_report(const Settings& settings);

}  // namespace opennpu
