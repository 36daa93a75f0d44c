// Driver memory is shared with the device, so a fork does not copy it, and a child's tensors would change whenever the
// parent infers. The pages that are registered here are copied at each fork, and the child gets the copy at the same
// address. Every function is thread-safe. On a system without forks, they have nothing to do.
#pragma once

#include "base/bytes.hpp"

namespace opennpu {

/// Registers whole pages, which must stay mapped until they are forgotten. A child starts with none registered.
void copy_at_forks(Bytes pages);
/// Forgets the pages, if exactly these were registered.
void forget_at_forks(Bytes pages) noexcept;

/// From now on a fork copies the smallest ranges first, and no more than 256 MiB. NPUW keeps all weights of a language
/// model in tensors that look like the application's, and a copy for each worker could exhaust the machine.
void limit_fork_copies();

}  // namespace opennpu
