// What a compiled model needs of a machine, and whether a machine has it.
//
// The compiler writes a descriptor, which the model keeps in its `Artifact`. export.cpp stores it in the blob's
// metadata, and import.cpp takes it back. formats/requirements.hpp has its syntax, and compat/judgement.hpp the rules.
#pragma once

#include <string>
#include <string_view>

#include "compat/judgement.hpp"
#include "formats/metadata.hpp"
#include "level_zero/wrappers/device.hpp"

namespace opennpu {

/// The value of RUNTIME_REQUIREMENTS. Empty if there is no descriptor. `openvino` is the release in use.
std::string runtime_requirements(const Metadata& metadata, const std::string& descriptor, Version openvino);

/// The answer of COMPATIBILITY_CHECK to such a text, with its reasons. Text that cannot be read is judged too.
Judgement check_compatibility(const Device& device, const std::string& requirements);

/// The same as OPENNPU_COMPATIBILITY_REPORT gives it.
std::string compatibility_report(const Device& device, const std::string& requirements);

}  // namespace opennpu
