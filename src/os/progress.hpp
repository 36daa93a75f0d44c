// Acting at intervals while the calling thread is blocked in a long step.
#pragma once

#include <cstdint>
#include <functional>
#include <thread>

namespace opennpu {

/// With the value YES, a long compile says on standard error that it is still going. `opennpu exec` sets it.
inline constexpr const char* kProgressVariable = "OPENNPU_PROGRESS";

/// Starts a thread that calls `tick` with 1, 2, 3 and so on, a second apart, until the thread is destroyed. Time for
/// which this process is suspended, as by Ctrl-Z, does not count. `tick` must not throw.
[[nodiscard]] std::jthread every_second(std::function<void(std::uint32_t seconds)> tick);

/// Reports a compile at growing intervals until the result is destroyed. It starts no thread, and prints nothing,
/// unless `kProgressVariable` asks for it.
[[nodiscard]] std::jthread show_compile_progress();

}  // namespace opennpu
