#include "plugin/properties/compiled_model_property_manager.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "plugin/properties/metrics.hpp"
#include "plugin/properties/property_report.hpp"

namespace opennpu {

CompiledModelPropertyManager::CompiledModelPropertyManager(Settings settings, ModelFacts facts)
    : settings_(std::move(settings)), facts_(std::move(facts)) {}

bool CompiledModelPropertyManager::shows(const Option& option) const {
    const bool wanted = option.on_model == OnModel::Always || option.on_model == OnModel::Settable ||
                        (option.on_model == OnModel::IfCompiled && facts_.was_compiled) ||
                        (option.on_model == OnModel::IfSet && settings_.config.find(option) != nullptr);
    return wanted && settings_.filtered().is_available(option);
}

std::vector<ov::PropertyName> CompiledModelPropertyManager::listed() const {
    std::vector<ov::PropertyName> names{{"SUPPORTED_PROPERTIES", ov::PropertyMutability::RO}};
    for (const Metric& metric : metrics()) {
        if (metric.of_model != nullptr && !metric.of_model(settings_, facts_).empty()) {
            names.emplace_back(std::string(metric.key), ov::PropertyMutability::RO);
        }
    }
    for (const Option& option : settings_.config.desc().rows()) {
        if (option.is_public && shows(option)) {
            names.emplace_back(std::string(option.key), option.on_model == OnModel::Settable
                                                            ? mutability_of(option)
                                                            : ov::PropertyMutability::RO);
        }
    }
    std::sort(names.begin(), names.end());
    return names;
}

Error CompiledModelPropertyManager::why_absent(const std::string& key) const {
    const std::string summary = fmt::format("{} is not a property of this compiled model.", quote(key));
    const Option* option = settings_.config.desc().find(key);
    if (key == "OPENNPU_BUNDLE_MEMBER") {
        return Error(summary, "it did not come from a bundle.", "read RUNTIME_REQUIREMENTS.");
    }
    if (const Metric* metric = find_metric(key); metric != nullptr && metric->of_model != nullptr) {
        return Error(summary, "its blob does not record that.",
                     "compile the model again, and export it with metadata.");
    }
    if (option == nullptr) {
        const auto names = listed();
        const auto meant = nearest(key, {names.begin(), names.end()});
        return Error(summary, {},
                     meant ? fmt::format("did you mean {}?", *meant) : "SUPPORTED_PROPERTIES lists its keys.");
    }
    if (option->mode == Mode::CompileTime && !facts_.was_compiled) {
        return Error(summary, "the model was imported.", "`opennpu inspect` shows what a blob was compiled with.");
    }
    if (!settings_.filtered().is_available(*option)) {
        return settings_.filtered().why_unavailable(*option);
    }
    return Error(summary,
                 option->on_model == OnModel::IfSet ? "it was not set for this model." : "it belongs to the device.",
                 "read it from the core.");
}

ov::Any CompiledModelPropertyManager::get(const std::string& key) const {
    const std::shared_lock lock(mutex_);
    if (key == "SUPPORTED_PROPERTIES") {
        return listed();
    }
    if (const Metric* metric = find_metric(key); metric != nullptr && metric->of_model != nullptr) {
        ov::Any value = metric->of_model(settings_, facts_);
        return value.empty() ? throw why_absent(key) : value;
    }
    const Config& config = settings_.config;
    if (const Option* option = config.desc().find(key); option != nullptr && shows(*option)) {
        return option->access == Access::WriteOnly ? ov::Any() : config.value(*option, settings_.backend->traits());
    }
    const Setting* anonymous = config.find_anonymous(key);
    return anonymous != nullptr && settings_.filtered().compiler_accepts_anonymous(key) ? anonymous->value
                                                                                        : throw why_absent(key);
}

void CompiledModelPropertyManager::set(const ov::AnyMap& changes, const std::function<void(const Config&)>& apply) {
    const std::scoped_lock lock(mutex_);
    for (const auto& change : changes) {
        const Option* option = settings_.config.desc().find(change.first);
        if (option != nullptr && option->on_model == OnModel::Settable) {
            if (!shows(*option)) {
                throw why_absent(change.first);
            }
            continue;
        }
        std::vector<std::string_view> settable;
        for (const Option& row : settings_.config.desc().rows()) {
            if (row.on_model == OnModel::Settable) {
                settable.push_back(row.key);
            }
        }
        throw Error(fmt::format("{} cannot be set on a compiled model.", quote(change.first)),
                    fmt::format("it is read-only or unknown there; only {} can change.", alternatives(settable)),
                    "pass options to compile_model or import_model.");
    }
    Config next = settings_.config.with(changes, Origin::SetProperty);
    apply(next);
    settings_.config = std::move(next);
}

Config CompiledModelPropertyManager::config() const {
    const std::shared_lock lock(mutex_);
    return settings_.config;
}

}  // namespace opennpu
