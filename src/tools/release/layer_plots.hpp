#pragma once

#include "base/json.hpp"
#include "tools/release/markup.hpp"

namespace opennpu::cli {

/// Appends the plots of error and of time by layer, as SVG, and the table behind them. `view` is a model's `layers`.
void add_layer_plots(Element section, const Json& view);

}  // namespace opennpu::cli
