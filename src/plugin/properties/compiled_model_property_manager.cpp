#include "plugin/properties/compiled_model_property_manager.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "plugin/properties/property_report.hpp"

namespace opennpu {
namespace {

ov::PropertyMutability mutability_on_model(const Option& option) {
    return option.on_model == OnModel::Settable ? mutability_of(option) : ov::PropertyMutability::RO;
}

}  // namespace

bool CompiledModelPropertyManager::is_set(const Option& option) const {
    return settings_.config.find(option) != nullptr && settings_.filtered().is_available(option);
}

bool CompiledModelPropertyManager::has(const Option& option) const {
    if (option.on_model == OnModel::IfSet || option.on_model == OnModel::IfSetForCompile) {
        return is_set(option) && (option.on_model == OnModel::IfSet || facts_.was_compiled);
    }
    return option.on_model == OnModel::Settable ? settings_.filtered().is_available(option)
                                                : option.on_model != OnModel::Never;
}

std::vector<ov::PropertyName> CompiledModelPropertyManager::listed() const {
    std::vector<ov::PropertyName> names{{"SUPPORTED_PROPERTIES", ov::PropertyMutability::RO}};
    for (const Metric& metric : metrics()) {
        if (metric.of_model != nullptr && !metric.of_model(settings_, facts_).empty()) {
            names.emplace_back(std::string(metric.key), ov::PropertyMutability::RO);
        }
    }
    for (const Option& option : settings_.config.desc().rows()) {
        if (option.is_listed_on_model && (option.on_model == OnModel::ListedIfSet ? is_set(option) : has(option))) {
            names.emplace_back(std::string(option.key), mutability_on_model(option));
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
    const bool is_for_compile = option->mode == Mode::CompileTime || option->on_model == OnModel::IfSetForCompile;
    if (is_for_compile && !facts_.was_compiled) {
        return Error(summary, "the model was imported.", "`opennpu inspect` shows what a blob was compiled with.");
    }
    if (!settings_.filtered().is_available(*option)) {
        return settings_.filtered().why_unavailable(*option);
    }
    return Error(summary,
                 option->on_model == OnModel::Never ? "it belongs to the device." : "it was not set for this model.",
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
    if (const Option* option = config.desc().find(key); option != nullptr && has(*option)) {
        if (mutability_on_model(*option) == ov::PropertyMutability::WO) {
            return {};
        }
        return is_set(*option) ? config.find(*option)->value : Config().value(*option, nullptr);
    }
    const Setting* anonymous = config.find_anonymous(key);
    return anonymous != nullptr && settings_.filtered().compiler_accepts_anonymous(key) ? anonymous->value
                                                                                        : throw why_absent(key);
}

void CompiledModelPropertyManager::set(const ov::AnyMap& changes, const std::function<void(const Config&)>& apply) {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string_view> settable;
    for (const Option& row : settings_.config.desc().rows()) {
        if (row.on_model == OnModel::Settable) {
            settable.push_back(row.key);
        }
    }
    for (const auto& [key, value] : changes) {
        const Option* option = settings_.config.desc().find(key);
        if (option == nullptr || option->on_model != OnModel::Settable) {
            throw Error(fmt::format("{} cannot be set on a compiled model.", quote(key)),
                        fmt::format("it is read-only or unknown there; only {} can change.", alternatives(settable)),
                        "pass options to compile_model or import_model.");
        }
        if (!has(*option)) {
            throw why_absent(key);
        }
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
