// Whether what a watch has seen did any harm. An overflow in a value that is masked, cut off or squashed does none, and
// only a trial can tell: the inference is repeated without that kind of mishap, and the outputs are compared.
#pragma once

#include <functional>

#include "virtual_npu/engine/watch.hpp"

namespace opennpu::engine {

/// Infers again from the same inputs. The outputs last until the next call.
using Trial = std::function<ov::TensorVector(Watch&)>;

/// False for nearly every inference of a sound model, which so needs no trial.
bool needs_trials(const Watch& seen, const ov::TensorVector& outputs);

/// The first mishap that changed `outputs`, which must not be the tensors that a trial fills.
std::optional<protocol::Mishap> find_mishap(const Watch& seen, const ov::TensorVector& outputs, const Trial& trial);

ov::Tensor copy_of(const ov::Tensor& tensor);

}  // namespace opennpu::engine
