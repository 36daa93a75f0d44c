// OPENNPU_PROPERTY_REPORT as plain data. Its JSON is written here, so that the JSON library stays out of the files
// that are built for each family.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace opennpu {

/// A `string_view` must refer to text that lives for good, such as that of a table.
using ReportValue = std::variant<std::nullptr_t, bool, std::string_view, std::string>;
using ReportFields = std::vector<std::pair<const char*, ReportValue>>;

struct ReportEntry {
    ReportFields fields;
    /// Becomes the member "metric", unless it is empty.
    ReportFields metric;
};

std::string report_json(const std::map<std::string, ReportEntry>& entries);

}  // namespace opennpu
