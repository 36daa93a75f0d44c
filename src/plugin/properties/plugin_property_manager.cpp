#include "plugin/properties/plugin_property_manager.hpp"

#include <fmt/format.h>

#include "level_zero/discovery/choice.hpp"
#include "openvino/plugin_abi/openvino_library.hpp"
#include "plugin/properties/metrics.hpp"
#include "plugin/properties/npuw_keys.hpp"
#include "plugin/properties/option_table.hpp"

namespace opennpu {
namespace {

bool selects_machine(std::string_view key) { return key == "OPENNPU_VIRTUAL" || key == "OPENNPU_COMPILER_LIBRARY"; }

bool selects_compiler(std::string_view key) {
    return selects_machine(key) || key == "NPU_COMPILER_TYPE" || key == "NPU_PLATFORM" || key == "DEVICE_ID";
}

bool selects_npuw(std::string_view key) { return key == "NPU_USE_NPUW" || key == "NPU_PART_OF_SPLIT_MODEL"; }

bool is_any_key(std::string_view /*key*/) { return true; }

/// Clients recognize an unsupported key of a compile or an import by this mark, which Intel's plugin writes too.
Error marked_not_found(const Error& error) {
    return Error(error.kind(), "[ NOT_FOUND ] " + error.summary(), error.detail(), error.hint());
}

std::optional<Error> why_not_settable(const std::string& key, const FilteredConfig& filtered,
                                      bool is_compile_or_import) {
    const Option* option = options_desc().find(key);
    const bool is_read_only = option != nullptr ? !is_compile_or_import && (option->access == Access::ReadOnly ||
                                                                            option->access == Access::PerCall)
                                                : find_metric(key) != nullptr;
    if (is_read_only) {
        return Error(fmt::format("{} cannot be set.", key), "it is read-only.",
                     option != nullptr ? "pass it to compile_model." : "leave it out.");
    }
    if (option == nullptr) {
        return is_npuw_key(key) || filtered.compiler_accepts_anonymous(key)
                   ? std::nullopt
                   : std::optional(filtered.why_unknown(key, metric_keys()));
    }
    return filtered.is_available(*option) ? std::nullopt : std::optional(filtered.why_unavailable(*option));
}

/// Whether only a compiler could act on the option. NPU_TURBO is such an option on a driver that has no turbo.
bool is_for_compiler(const Option& option, const Backend& backend) {
    return option.mode == Mode::CompileTime ||
           (option.mode == Mode::Both && option.needs.holds != nullptr && !option.needs.holds(backend.traits()));
}

}  // namespace

PluginPropertyManager::PluginPropertyManager() {
    const Config config = Config::from_environment();
    current_ = std::make_shared<const Settings>(Settings{config, backend_for(config)});
}

PluginPropertyManager::Snapshot PluginPropertyManager::snapshot() const {
    const std::shared_lock lock(snapshot_mutex_);
    return current_;
}

std::shared_ptr<Backend> PluginPropertyManager::backend_for(const Config& config) const {
    const std::pair key(config.get<std::string>(Key("OPENNPU_VIRTUAL")),
                        config.get<std::string>(Key("OPENNPU_COMPILER_LIBRARY")));
    const std::scoped_lock lock(backends_mutex_);
    std::erase_if(backends_, [](const auto& entry) { return entry.second.expired(); });
    auto backend = backends_[key].lock();
    if (!backend) {
        backends_[key] = backend =
            std::make_shared<Backend>(choose_sources(key.first, key.second, openvino_library().parent_path()));
    }
    return backend;
}

Settings PluginPropertyManager::changed(const Settings& old, const ov::AnyMap& changes, Origin origin,
                                        bool is_compile_or_import) const {
    Settings next{old.config.with(changes, origin), old.backend};
    if (std::any_of(changes.begin(), changes.end(), [](const auto& change) { return selects_machine(change.first); })) {
        next.backend = backend_for(next.config);
        next.backend->require_valid();
    }
    const FilteredConfig filtered = next.filtered();
    for (const auto& change : changes) {
        if (const auto refusal = why_not_settable(change.first, filtered, is_compile_or_import)) {
            throw(is_compile_or_import ? marked_not_found(*refusal) : *refusal).about(change.first);
        }
    }
    return next;
}

void PluginPropertyManager::set(const ov::AnyMap& changes) {
    constexpr Key kPruning("NPU_DISABLE_IDLE_MEMORY_PRUNING");
    const std::scoped_lock one_writer(write_mutex_);
    auto next = std::make_shared<const Settings>(
        changed(*current_, changes, Origin::SetProperty, /*is_compile_or_import=*/false));
    if (next->backend != current_->backend || next->config.find(kPruning) != current_->config.find(kPruning)) {
        next->backend->disable_idle_pruning(next->config.get<bool>(kPruning));
    }
    // Everything that can be refused is above this line.
    const std::scoped_lock lock(snapshot_mutex_);
    current_.swap(next);
}

PluginPropertyManager::Snapshot PluginPropertyManager::with_some(const ov::AnyMap& arguments,
                                                                 bool (*wanted)(std::string_view key)) const {
    ov::AnyMap kept;
    std::copy_if(arguments.begin(), arguments.end(), std::inserter(kept, kept.end()),
                 [&](const auto& argument) { return wanted(argument.first); });
    return kept.empty() ? snapshot()
                        : std::make_shared<const Settings>(
                              changed(*snapshot(), kept, Origin::Call, /*is_compile_or_import=*/false));
}

ov::Any PluginPropertyManager::get(const std::string& key, const ov::AnyMap& arguments) const {
    const Option* option = options_desc().find(key);
    const Metric* metric = option == nullptr || option->access == Access::PerCall ? find_metric(key) : nullptr;
    if (metric != nullptr) {
        // The report is the one answer that shows what a whole configuration would do.
        const auto wanted = key == "OPENNPU_PROPERTY_REPORT" ? is_any_key : selects_compiler;
        return metric->read({*with_some(arguments, metric->takes_arguments ? selects_machine : wanted), arguments});
    }
    const Snapshot settings = with_some(arguments, selects_compiler);
    // An argument for the key that is read is checked, so that a program can try a value without setting it.
    std::optional<Settings> tried;
    if (const auto own = arguments.find(key); own != arguments.end()) {
        tried = changed(*settings, {*own}, Origin::Call, /*is_compile_or_import=*/false);
    }
    const FilteredConfig filtered = settings->filtered();
    if (option != nullptr) {
        return filtered.read(*option);
    }
    const Setting* setting = (tried ? tried->config : settings->config).find_anonymous(key);
    // The core reads NPUW's keys for every cache key, so one that is not set must not throw.
    if (is_npuw_key(key) || key == kKvCachePrecision) {
        return setting != nullptr ? setting->value : std::string();
    }
    if (!filtered.compiler_accepts_anonymous(key)) {
        throw filtered.why_unknown(key, metric_keys());
    }
    return setting != nullptr
               ? setting->value
               : throw Error(fmt::format("{} has no value.", key), "only the compiler knows its default.", "set it.");
}

bool PluginPropertyManager::is_listed(const std::string& key, const ov::AnyMap& arguments) const {
    const Snapshot settings = with_some(arguments, selects_compiler);
    if (const Metric* metric = find_metric(key)) {
        return metric->is_listed({*settings, arguments});
    }
    const Option* option = options_desc().find(key);
    return option != nullptr && settings->filtered().is_listed(*option);
}

bool PluginPropertyManager::asks_for_npuw(const ov::AnyMap& arguments) const {
    const Snapshot settings = with_some(arguments, selects_npuw);
    return settings->config.get<bool>(Key("NPU_USE_NPUW")) &&
           !settings->config.get<bool>(Key("NPU_PART_OF_SPLIT_MODEL"));
}

Settings PluginPropertyManager::for_compile(const ov::AnyMap& arguments) const {
    return changed(*snapshot(), arguments, Origin::Call, /*is_compile_or_import=*/true);
}

Settings PluginPropertyManager::without_compiler(const ov::AnyMap& arguments, ov::AnyMap& for_compiler) const {
    const Snapshot machine = with_some(arguments, selects_machine);
    ov::AnyMap others;
    for (const auto& argument : arguments) {
        const Option* option = options_desc().find(argument.first);
        ov::AnyMap& share = option != nullptr && is_for_compiler(*option, *machine->backend) ? for_compiler : others;
        share.insert(argument);
    }
    return changed(*machine, others, Origin::Call, /*is_compile_or_import=*/true);
}

Settings PluginPropertyManager::for_import(const ov::AnyMap& arguments) const {
    ov::AnyMap dropped;
    Settings settings = without_compiler(arguments, dropped);
    settings.config = settings.config.without([&](const Setting& setting) {
        return setting.option == nullptr ? !is_npuw_key(setting.key) : setting.option->mode == Mode::CompileTime;
    });
    return settings;
}

Settings PluginPropertyManager::for_portable_model(const ov::AnyMap& arguments) const {
    ov::AnyMap for_compiler;
    const Settings settings = without_compiler(arguments, for_compiler);
    return {settings.config.with(for_compiler, Origin::Call), settings.backend};
}

}  // namespace opennpu
