// Prepares a model for a compiler, and writes the text of flags that goes with it. The workarounds for old compilers
// are all here. Functions that take a mutable model change it, so give them a copy of the application's.
#pragma once

#include <openvino/core/model.hpp>

#include "base/version.hpp"
#include "formats/port.hpp"

namespace opennpu {

/// Adds the `rt_info` that compilers expect, and rewrites what a compiler of that version cannot take.
void adapt_model(ov::Model& model, Version compiler);

/// Returns `--config KEY="value" ...`. Nothing is escaped, so the values must already be safe between quotes.
std::string config_flags(const OptionTexts& options, Version compiler);

/// Returns the precision and layout of each port, followed by `config_flags`. Call `adapt_model` first.
std::string build_flags(const ov::Model& model, const OptionTexts& options, Version compiler);

}  // namespace opennpu
