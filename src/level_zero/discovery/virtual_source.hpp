#pragma once

#include "level_zero/wrappers/sources.hpp"

namespace opennpu {

/// The driver and the compiler of a new virtual machine. They make the machine on first use, and own it.
Sources virtual_sources(const std::string& profile);

}  // namespace opennpu
