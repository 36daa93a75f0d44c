#include "plugin/npuw/foreign_keys.hpp"

#include "base/text.hpp"
#include "plugin/properties/metrics.hpp"
#include "plugin/properties/npuw_keys.hpp"
#include "plugin/properties/option_table.hpp"

namespace opennpu {

bool is_foreign_key(std::string_view key) {
    if (key.starts_with("NPU") || key.starts_with("OPENNPU") || is_npuw_key(key) ||
        options_desc().find(key) != nullptr) {
        return false;
    }
    std::vector<std::string> ours = metric_keys();
    for (const Option& option : options_desc().rows()) {
        ours.emplace_back(option.key);
    }
    return !nearest(key, ours);
}

ov::AnyMap without_foreign_keys(ov::AnyMap properties) {
    std::erase_if(properties, [](const auto& property) { return is_foreign_key(property.first); });
    return properties;
}

}  // namespace opennpu
