#pragma once

#include "plugin/device/settings.hpp"

namespace opennpu {

/// What a compiled model reports that is no option.
struct ModelFacts {
    std::string name;
    /// Empty if there is no descriptor.
    std::string requirements;
    /// Zero if the blob does not say.
    Version compiler;
    bool was_compiled = false;
    /// Empty unless it came from a bundle.
    std::string bundle_member;
};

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
    /// Null for one that only a compiled model has.
    ov::Any (*get)(const Query& query);
    bool is_public = true;
    /// When a public metric is listed. Null means always.
    bool (*listed_if)(const Query& query) = nullptr;
    /// Its arguments are its own. Those of any other property are options for that one read.
    bool takes_arguments = false;

    /// Null for one that only the device has. It gives nothing for a model that lacks the fact.
    ov::Any (*of_model)(const Settings& settings, const ModelFacts& model) = nullptr;

    /// From the device. Throws `Error`.
    ov::Any read(const Query& query) const;
    bool is_listed(const Query& query) const {
        return get != nullptr && is_public && (listed_if == nullptr || listed_if(query));
    }
};

std::span<const Metric> metrics();
/// Null if there is none.
const Metric* find_metric(std::string_view key);
std::vector<std::string> metric_keys();

}  // namespace opennpu
