// The options and the metrics as one list.
#pragma once

#include <openvino/runtime/properties.hpp>

#include "plugin/device/settings.hpp"

namespace opennpu {

ov::PropertyMutability mutability_of(const Option& option);

/// SUPPORTED_PROPERTIES, in order of key.
std::vector<ov::PropertyName> listed_properties(const Settings& settings);

/// OPENNPU_PROPERTY_REPORT. The manual and the Python stubs are made from it too.
std::string property_report(const Settings& settings);

}  // namespace opennpu
