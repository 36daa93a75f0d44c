#pragma once

#include "family/plugin/settings.hpp"

namespace opennpu {

/// One read of a metric.
struct Query {
    const Settings& settings;
    const ov::AnyMap& arguments;

    const Device& device() const { return settings.backend->device(settings.config); }
};

/// A read-only property with no stored value: one row of metrics.cpp.
struct Metric {
    std::string_view key;
    std::string_view summary;
    /// As C++ spells it.
    std::string_view type;
    ov::Any (*get)(const Query& query);
    bool is_public = true;
    /// When a public metric is listed. Null means always.
    bool (*listed_if)(const Query& query) = nullptr;
    /// Its arguments are its own. Those of any other property are options for that one read.
    bool takes_arguments = false;

    bool is_listed(const Query& query) const { return is_public && (listed_if == nullptr || listed_if(query)); }
};

std::span<const Metric> metrics();
/// Null if there is none.
const Metric* find_metric(std::string_view key);
std::vector<std::string> metric_keys();

std::uint32_t optimal_request_count(const Config& config, std::string_view architecture);

}  // namespace opennpu
