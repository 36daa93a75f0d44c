// The report of a release for its readers: a CI service, a browser, and a terminal. Each shows report.json, and no
// more.
#pragma once

#include <ostream>

#include "base/json.hpp"

namespace opennpu::cli {

void write_junit(std::ostream& out, const Json& report);
/// One page with no script, which loads nothing.
void write_html(std::ostream& out, const Json& report);
void print_release(const Json& report);

/// How many checks of one model, or of all, have that status.
std::size_t count_checks(const Json& model_or_report, const char* status);
/// One sentence, such as "The release passed all 31 checks."
std::string verdict_sentence(const Json& report);
/// The least and the greatest estimate of a model's members. "unknown" if none has one.
std::string estimates_text(const Json& model);

inline constexpr const char* kVirtualReleaseNote =
    "This release is virtual. Its members run on no hardware, so do not ship it.";

}  // namespace opennpu::cli
