// How long Intel's compiler may take before its process is stopped. Limits are in seconds, and 0 stands for none.
#pragma once

#include <cstdint>

namespace opennpu {

/// The name of both the environment variable and the plugin's option.
inline constexpr const char* kTimeoutVariable = "OPENNPU_COMPILE_TIMEOUT";

/// The limit for a compile or a query: the environment's, or else an hour. A value that is no number is ignored.
std::uint32_t timeout_from_environment();

/// The limit for starting Wine or for a small question, given that for a compile. These take seconds when all is well.
std::uint32_t brief_timeout(std::uint32_t timeout);

}  // namespace opennpu
