#pragma once

#include <string>
#include <string_view>

namespace opennpu {

/// Also without the carriage returns of Windows.
std::string without_colours(std::string_view console);

/// The first few distinct reasons in what the compiler printed, one on each line: without colours, times, stack
/// traces, dumps of its own code, and lines that only say that something before them failed.
std::string reasons_in(std::string_view console);

}  // namespace opennpu
