#pragma once

#include "base/version.hpp"
#include "formats/port.hpp"

namespace opennpu::virtual_npu {

/// The build flags of a compile: flags for the ports, then `--config` and the options, each as KEY="VALUE". Intel's
/// plugin writes them in openvinotoolkit/openvino, src/plugins/intel_npu/src/compiler_adapter/src/model_serializer.cpp.
struct ParsedFlags {
    /// By the flag's name, such as "--inputs_precisions".
    OptionTexts ports;
    /// By their current names, which start with NPU_. Compilers before 5.0 are given them with VPU_ or VPUX_.
    OptionTexts options;

    /// Throws `Error` if the text is malformed, or has a prefix that a compiler of that version does not know.
    static ParsedFlags parse(std::string_view text, Version compiler);
    /// The flags as text again, for a compiler of version 5.0 or later.
    std::string text() const;
};

}  // namespace opennpu::virtual_npu
