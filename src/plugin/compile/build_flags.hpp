// What a compiler is handed beside the model, with what old compilers need done differently.
#pragma once

#include <openvino/core/model.hpp>

#include "base/version.hpp"
#include "formats/port.hpp"

namespace opennpu {

/// Gives each state of a private copy its `fitting_name`. Returns the names that this has changed.
std::vector<std::string> shorten_state_names(ov::Model& model);

/// Marks a private copy of a model as compilers expect, and rewrites what an old one cannot take.
void adapt_model(ov::Model& model, Version compiler);

/// `--config KEY="value" ...`. The values are already known to be safe between quotes.
std::string config_flags(const OptionTexts& options, Version compiler);

/// The precision and layout of each port of an adapted model, then `config_flags`.
std::string build_flags(const ov::Model& model, const OptionTexts& options, Version compiler);

}  // namespace opennpu
