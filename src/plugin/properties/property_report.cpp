#include "plugin/properties/property_report.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "plugin/properties/metrics.hpp"

namespace opennpu {
namespace {

/// Adds what a read gives: the value, or why there is none.
template <class Read>
void add_reading(Json& entry, Read read) {
    try {
        entry["value"] = read();
        entry["available"] = true;
        entry["reason"] = entry["hint"] = nullptr;
    } catch (const Error& error) {
        entry["value"] = nullptr;
        entry["available"] = false;
        entry["reason"] = error.detail().empty() ? error.summary() : error.detail();
        entry["hint"] = text_or_null(error.hint());
    }
}

Json describe_option(const Option& option, const FilteredConfig& filtered) {
    const Setting* setting = filtered.config().find(option);
    const auto index = [](auto value) { return static_cast<std::size_t>(value); };
    Json entry{
        {"kind", "option"},
        {"summary", option.summary},
        {"type", option.type->name},
        {"python_type", option.type->python_name},
        {"values", option.describe_values()},
        {"default", option.default_text ? Json(*option.default_text) : text_or_null(option.default_description)},
        {"mode", std::array{"run time", "compile time", "both"}.at(index(option.mode))},
        {"mutability", std::array{"RW", "RO", "WO", "per call"}.at(index(option.access))},
        {"public", option.is_public},
        {"needs", text_or_null(option.needs.description)},
        {"legacy_compiler", option.legacy_compiler ? Json(option.legacy_compiler->short_text()) : Json()},
        {"environment", option.environment != nullptr ? Json(option.environment) : Json()},
        {"compiled_model", std::array{"no", "if set", "if compiled", "yes", "settable"}.at(index(option.on_model))},
        {"listed", filtered.is_listed(option)},
        {"source", origin_name(setting != nullptr ? setting->origin : Origin::Default)}};
    add_reading(entry, [&] {
        const ov::Any value = filtered.read(option);
        return option.type->print != nullptr ? Json(option.type->print(value)) : Json();
    });
    return entry;
}

Json describe_metric(const Metric& metric, const Query& query) {
    Json entry{{"kind", "metric"},   {"summary", metric.summary},  {"type", metric.type},
               {"mutability", "RO"}, {"public", metric.is_public}, {"listed", metric.is_listed(query)},
               {"source", "metric"}};
    add_reading(entry, [&] {
        return metric.key == "OPENNPU_PROPERTY_REPORT" ? Json() : Json(metric.read(query).as<std::string>());
    });
    return entry;
}

Json describe_anonymous(const Setting& setting, const FilteredConfig& filtered) {
    Json entry{{"kind", "anonymous"},
               {"summary", "An option that only the compiler knows."},
               {"type", "std::string"},
               {"mutability", "RW"},
               {"public", false},
               {"listed", false},
               {"source", origin_name(setting.origin)}};
    add_reading(entry, [&] {
        return filtered.compiler_accepts_anonymous(setting.key) ? setting.text
                                                                : throw filtered.why_unknown(setting.key, {});
    });
    return entry;
}

}  // namespace

ov::PropertyMutability mutability_of(const Option& option) {
    if (option.access == Access::WriteOnly) {
        return ov::PropertyMutability::WO;
    }
    return option.access == Access::ReadWrite ? ov::PropertyMutability::RW : ov::PropertyMutability::RO;
}

std::vector<ov::PropertyName> listed_properties(const Settings& settings) {
    const FilteredConfig filtered = settings.filtered();
    const ov::AnyMap no_arguments;
    std::vector<ov::PropertyName> names;
    for (const Option& option : settings.config.desc().rows()) {
        if (filtered.is_listed(option)) {
            names.emplace_back(std::string(option.key), mutability_of(option));
        }
    }
    for (const Metric& metric : metrics()) {
        if (metric.is_listed({settings, no_arguments})) {
            names.emplace_back(std::string(metric.key), ov::PropertyMutability::RO);
        }
    }
    std::sort(names.begin(), names.end());
    return names;
}

std::string property_report(const Settings& settings) {
    const FilteredConfig filtered = settings.filtered();
    const ov::AnyMap no_arguments;
    std::map<std::string, Json> entries;
    for (const Option& option : settings.config.desc().rows()) {
        entries[std::string(option.key)] = describe_option(option, filtered);
    }
    for (const Metric& metric : metrics()) {
        Json& entry = entries[std::string(metric.key)];
        if (metric.get != nullptr || entry.is_null()) {
            entry = describe_metric(metric, {settings, no_arguments});
        }
        entry["metric"] = {{"summary", metric.summary},
                           {"type", metric.type},
                           {"on_device", metric.get != nullptr},
                           {"on_model", metric.of_model != nullptr}};
    }
    for (const auto& setting : settings.config.settings()) {
        if (setting->option == nullptr) {
            entries[setting->key] = describe_anonymous(*setting, filtered);
        }
    }
    return json_text(entries);
}

}  // namespace opennpu
