// Decides where a model's values are rounded, so that the CPU plugin computes as an NPU does in f16. It is a model of
// that arithmetic, and does not give an NPU's own bits. docs/accuracy.md lists the rules.
#pragma once

#include <openvino/core/model.hpp>

#include "formats/port.hpp"
#include "virtual_npu/engine/watch.hpp"

namespace opennpu::engine {

inline constexpr const char* kWatchInputName = "opennpu_watch";

/// Rounds the weights, and has each input and each operation's result rounded as the model runs. The model gains a last
/// input, through which each inference passes its own `Watch`, so that several can run side by side. `options` are the
/// compiler's, which may ask for higher precision in some operations.
void use_half_precision(ov::Model& model, const OptionTexts& options);

/// The value for that last input. It holds the address of `watch`, which must outlive the inference.
ov::Tensor input_for(Watch& watch);

/// What an NPU sees of an input: the tensor itself, or a narrowed copy if it has integers that do not fit 32 bits.
ov::Tensor narrowed(const ov::Tensor& input, const Site& site, Watch& watch);

}  // namespace opennpu::engine
