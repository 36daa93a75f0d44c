#pragma once

#include <openvino/runtime/properties.hpp>
#include <shared_mutex>

#include "plugin/device/settings.hpp"
#include "plugin/properties/metrics.hpp"

namespace opennpu {

/// A compiled model's own copy of the settings. Thread-safe.
class CompiledModelPropertyManager {
public:
    CompiledModelPropertyManager(Settings settings, ModelFacts facts);

    ov::Any get(const std::string& key) const;
    /// Applies every key or none. `apply` gives the change its effect, and may still refuse it.
    void set(const ov::AnyMap& changes, const std::function<void(const Config&)>& apply);
    Config config() const;

private:
    bool shows(const Option& option) const;
    std::vector<ov::PropertyName> listed() const;
    Error why_absent(const std::string& key) const;

    mutable ForkSafe<std::shared_mutex> mutex_;
    Settings settings_;
    const ModelFacts facts_;
};

}  // namespace opennpu
