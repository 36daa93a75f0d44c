#pragma once

#include "base/version.hpp"
#include "formats/port.hpp"

namespace opennpu::virtual_npu {

/// Build flags as a compiler sees them.
struct ParsedFlags {
    /// By the flag's name, such as "--inputs_precisions".
    OptionTexts ports;
    /// Under their current names, whatever prefix a compiler of that version expects.
    OptionTexts options;

    /// Throws `Error`.
    static ParsedFlags parse(std::string_view text, Version compiler);
    /// For a current compiler.
    std::string text() const;
};

}  // namespace opennpu::virtual_npu
