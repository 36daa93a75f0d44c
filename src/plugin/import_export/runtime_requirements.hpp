// Tells whether a machine has what a compiled model needs.
//
// The compiler writes a descriptor, which the model keeps in its `Artifact`. export.cpp stores it in the blob's
// metadata, and import.cpp takes it back. formats/requirements.hpp has its syntax, and compat/judgement.hpp the rules.
#pragma once

#include <string>

#include "compat/judgement.hpp"
#include "level_zero/wrappers/device.hpp"

namespace opennpu {

/// Judges a value of RUNTIME_REQUIREMENTS, or ONNX Runtime's JSON around one, for COMPATIBILITY_CHECK. A text that
/// cannot be parsed gives a judgement too, and not an error.
Judgement check_compatibility(const Device& device, const std::string& requirements);

/// The same judgement as JSON, which is the value of OPENNPU_COMPATIBILITY_REPORT.
std::string compatibility_report(const Device& device, const std::string& requirements);

}  // namespace opennpu
