#include "plugin/properties/report_json.hpp"

#include "base/json.hpp"

namespace opennpu {

std::string report_json(const std::map<std::string, ReportEntry>& entries) {
    const auto json_of = [](const ReportValue& value) {
        return std::visit([](const auto& held) { return Json(held); }, value);
    };
    Json report;
    for (const auto& [key, entry] : entries) {
        Json& object = report[key];
        for (const auto& [name, value] : entry.fields) {
            object[name] = json_of(value);
        }
        for (const auto& [name, value] : entry.metric) {
            object["metric"][name] = json_of(value);
        }
    }
    return json_text(report);
}

}  // namespace opennpu
