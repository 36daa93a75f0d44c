#include "plugin/properties/property_report.hpp"

#include "plugin/properties/metrics.hpp"
#include "plugin/properties/report_json.hpp"

namespace opennpu {
namespace {

using namespace std::string_view_literals;

ReportValue null_if_empty(std::string_view text) { return text.empty() ? ReportValue() : std::string(text); }

/// `names` has a name for each enumerator, in their order.
std::string_view name_among(std::initializer_list<std::string_view> names, auto enumerator) {
    return std::data(names)[static_cast<std::size_t>(enumerator)];
}

std::string_view source_of(const Setting* setting) {
    return name_among({"default", "environment", "set_property", "call", "plugin"},
                      setting != nullptr ? setting->origin : Origin::Default);
}

/// Adds what `read` gives: the value, or why there is none.
ReportFields with_reading(ReportFields fields, const std::function<ReportValue()>& read) {
    try {
        fields.insert(fields.end(), {{"value", read()}, {"available", true}, {"reason", nullptr}, {"hint", nullptr}});
    } catch (const Error& error) {
        fields.insert(fields.end(), {{"value", nullptr},
                                     {"available", false},
                                     {"reason", error.detail().empty() ? error.summary() : error.detail()},
                                     {"hint", null_if_empty(error.hint())}});
    }
    return fields;
}

ReportFields describe_option(const Option& option, const Setting* setting, const FilteredConfig& filtered) {
    const ReportFields fields{
        {"kind", "option"sv},
        {"summary", option.summary},
        {"type", option.type->name},
        {"python_type", option.type->python_name},
        {"values", option.describe_values()},
        {"default", option.default_text ? *option.default_text : null_if_empty(option.default_description)},
        {"mode", name_among({"run time", "compile time", "both"}, option.mode)},
        {"mutability", name_among({"RW", "RO", "WO", "per call"}, option.access)},
        {"public", option.is_public},
        {"needs", null_if_empty(option.needs.description)},
        {"legacy_compiler", option.legacy_compiler ? option.legacy_compiler->short_text() : ReportValue()},
        {"environment", option.environment != nullptr ? std::string_view(option.environment) : ReportValue()},
        {"compiled_model", name_among({"no", "if set", "if set for a compile", "yes; listed if set", "yes", "settable"},
                                      option.on_model)},
        {"listed", filtered.is_listed(option)},
        {"source", source_of(setting)}};
    return with_reading(fields, [&] {
        const ov::Any value = filtered.read(option);
        return option.type->print != nullptr && !value.empty() ? option.type->print(value) : ReportValue();
    });
}

ReportFields describe_metric(const Metric& metric, const Query& query) {
    const ReportFields fields{{"kind", "metric"sv},   {"summary", metric.summary},  {"type", metric.type},
                              {"mutability", "RO"sv}, {"public", metric.is_public}, {"listed", metric.is_listed(query)},
                              {"source", "metric"sv}};
    return with_reading(fields, [&] {
        return metric.key == "OPENNPU_PROPERTY_REPORT" ? ReportValue() : metric.read(query).as<std::string>();
    });
}

ReportFields describe_anonymous(const Setting& setting, const FilteredConfig& filtered) {
    const ReportFields fields{{"kind", "anonymous"sv},
                              {"summary", "An option that only the compiler knows."sv},
                              {"type", "std::string"sv},
                              {"mutability", "RW"sv},
                              {"public", false},
                              {"listed", false},
                              {"source", source_of(&setting)}};
    return with_reading(fields, [&] {
        return filtered.compiler_accepts_anonymous(setting.key) ? setting.text
                                                                : throw filtered.why_unknown(setting.key, {});
    });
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
    std::vector<ov::PropertyName> names;
    for (const Option& option : settings.config.desc().rows()) {
        if (filtered.is_listed(option)) {
            names.emplace_back(std::string(option.key), mutability_of(option));
        }
    }
    for (const Metric& metric : metrics()) {
        if (metric.is_listed({settings, {}})) {
            names.emplace_back(std::string(metric.key), ov::PropertyMutability::RO);
        }
    }
    std::sort(names.begin(), names.end());
    return names;
}

std::string property_report(const Settings& settings) {
    const FilteredConfig filtered = settings.filtered();
    std::map<std::string, ReportEntry> entries;
    for (const Option& option : settings.config.desc().rows()) {
        entries[std::string(option.key)].fields = describe_option(option, settings.config.find(option), filtered);
    }
    for (const Metric& metric : metrics()) {
        // A key can be both an option and a metric. Its entry then describes the one that the plugin answers with.
        ReportEntry& entry = entries[std::string(metric.key)];
        if (metric.get != nullptr || entry.fields.empty()) {
            entry.fields = describe_metric(metric, {settings, {}});
        }
        entry.metric = {{"summary", metric.summary},
                        {"type", metric.type},
                        {"on_device", metric.get != nullptr},
                        {"on_model", metric.of_model != nullptr}};
    }
    for (const auto& [key, setting] : settings.config.settings()) {
        if (setting->option == nullptr) {
            entries[key].fields = describe_anonymous(*setting, filtered);
        }
    }
    return report_json(entries);
}

}  // namespace opennpu
