#pragma once

#include <openvino/runtime/properties.hpp>
#include <shared_mutex>

#include "plugin/properties/metrics.hpp"

namespace opennpu {

/// Answers and changes the properties of one compiled model, which has its own copy of the settings. Thread-safe.
/// `get` and `set` throw `Error` for a key that the model does not have.
class CompiledModelPropertyManager {
public:
    CompiledModelPropertyManager(Settings settings, ModelFacts facts)
        : settings_(std::move(settings)), facts_(std::move(facts)) {}

    ov::Any get(const std::string& key) const;
    /// Applies every key or none. `apply` gives the change its effect, and may still refuse it by throwing.
    void set(const ov::AnyMap& changes, const std::function<void(const Config&)>& apply);
    Config config() const;

private:
    /// Whether the option was set, and is not hidden by the choice of compiler.
    bool is_set(const Option& option) const;
    bool has(const Option& option) const;
    std::vector<ov::PropertyName> listed() const;
    Error why_absent(const std::string& key) const;

    mutable ForkSafe<std::shared_mutex> mutex_;
    Settings settings_;
    const ModelFacts facts_;
};

}  // namespace opennpu
