// Makes the console output of Intel's compiler readable. The compiler prints why it refuses a model, while its log
// often says only that it failed.
#pragma once

#include <string>
#include <string_view>

namespace opennpu {

/// Removes colour codes, and the carriage returns of Windows.
std::string without_colours(std::string_view console);

/// The first few distinct reasons in what the compiler printed, one on each line: without colours, times, stack
/// traces, dumps of its own code, and lines that only say that something before them failed.
std::string reasons_in(std::string_view console);

}  // namespace opennpu
