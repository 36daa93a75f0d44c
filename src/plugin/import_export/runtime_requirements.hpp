// What a compiled model needs of a machine, and whether a machine has it.
//
// The compiler writes a descriptor, which the model keeps in its `Artifact`. export.cpp stores it in the blob's
// metadata, and import.cpp takes it back. formats/requirements.hpp has its syntax, and compat/judgement.hpp the rules.
#pragma once

#include <string>

#include "compat/judgement.hpp"
#include "formats/metadata.hpp"
#include "level_zero/wrappers/device.hpp"

namespace opennpu {

/// The value of RUNTIME_REQUIREMENTS. Empty if there is no descriptor. `openvino` is the release in use.
std::string runtime_requirements(const Metadata& metadata, const std::string& descriptor, Version openvino);

/// Judges such a text for COMPATIBILITY_CHECK. A text that cannot be parsed gives a judgement too, and not an error.
Judgement check_compatibility(const Device& device, const std::string& requirements);

/// The same judgement as JSON, which is the value of OPENNPU_COMPATIBILITY_REPORT.
std::string compatibility_report(const Device& device, const std::string& requirements);

}  // namespace opennpu
