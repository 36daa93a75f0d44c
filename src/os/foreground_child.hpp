#pragma once

#include <functional>

namespace opennpu::cli {

/// Runs `body` in a child and returns its exit status. To our caller the two look like one process: a signal that is
/// sent to us goes to the child, and one that kills the child kills us. Throws `Error`.
int run_in_child(const std::function<int()>& body);

}  // namespace opennpu::cli
