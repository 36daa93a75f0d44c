#include "plugin/properties/plugin_property_manager.hpp"

#include <fmt/format.h>

#include "level_zero/discovery/choice.hpp"
#include "openvino/plugin_abi/openvino_library.hpp"
#include "plugin/properties/metrics.hpp"
#include "plugin/properties/npuw_keys.hpp"
#include "plugin/properties/option_table.hpp"
#include "plugin/properties/property_report.hpp"

namespace opennpu {
namespace {

bool selects_machine(std::string_view key) { return key == "OPENNPU_VIRTUAL" || key == "OPENNPU_COMPILER_LIBRARY"; }

bool selects_compiler(std::string_view key) {
    return selects_machine(key) || key == "NPU_COMPILER_TYPE" || key == "NPU_PLATFORM" || key == "DEVICE_ID";
}

/// Clients look for this mark in the refusal of a key that was passed to a compile or an import.
Error marked_not_found(const Error& error) {
    return Error(error.kind(), "[ NOT_FOUND ] " + error.summary(), error.detail(), error.hint());
}

std::optional<Error> why_not_settable(const std::string& key, const FilteredConfig& filtered,
                                      bool is_compile_or_import) {
    const Option* option = filtered.config().desc().find(key);
    const bool is_read_only =
        option != nullptr ? !is_compile_or_import && mutability_of(*option) == ov::PropertyMutability::RO &&
                                option->key != "MODEL_PTR"  // Listed as it always was, but Intel's plugin takes it.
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

bool is_for_compiler(const Option* option, const Backend& backend) {
    const bool plugin_has_no_use =
        option != nullptr && option->needs.holds != nullptr && !option->needs.holds(backend.traits());
    return option != nullptr &&
           (option->mode == Mode::CompileTime || (option->mode == Mode::Both && plugin_has_no_use));
}

}  // namespace

PluginPropertyManager::PluginPropertyManager() {
    Config config = Config::from_environment();
    auto backend = backend_for(config);
    current_ = std::make_shared<const Settings>(Settings{std::move(config), std::move(backend)});
}

std::shared_ptr<const Settings> PluginPropertyManager::snapshot() const {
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

Settings PluginPropertyManager::on_machine_of(const Settings& current, const ov::AnyMap& arguments) const {
    ov::AnyMap kept = arguments;
    std::erase_if(kept, [](const auto& argument) { return !selects_machine(argument.first); });
    return changed(current, kept, Origin::Call, /*is_compile_or_import=*/false);
}

Settings PluginPropertyManager::for_read(const Settings& current, const std::string& key,
                                         const ov::AnyMap& arguments) const {
    const auto with = [&](const Settings& base, const ov::AnyMap& changes) {
        return changed(base, changes, Origin::Call, /*is_compile_or_import=*/false);
    };
    try {
        return with(current, arguments);
    } catch (const Error&) {
        if (key == "OPENNPU_PROPERTY_REPORT") {  // It reports on every argument.
            throw;
        }
    }
    // Programs pass a whole config to a read, so only an argument that the answer rests on can fail it.
    ov::AnyMap needed;
    ov::AnyMap others;
    for (const auto& argument : arguments) {
        (argument.first == key || selects_compiler(argument.first) ? needed : others).insert(argument);
    }
    Settings settings = with(current, needed);
    for (const auto& argument : others) {
        try {
            settings = with(settings, {argument});
        } catch (const Error& error) {
            settings.config.log().warning(fmt::format("a read of {} ignores an argument. {}", key, error.what()));
        }
    }
    return settings;
}

ov::Any PluginPropertyManager::get(const std::string& key, const ov::AnyMap& arguments) const {
    const auto current = snapshot();
    const Option* option = current->config.desc().find(key);
    const Metric* metric = option == nullptr || option->access == Access::PerCall ? find_metric(key) : nullptr;
    const bool own_arguments = metric != nullptr && metric->takes_arguments;
    std::optional<Settings> overlaid;
    if (own_arguments ? arguments.size() > arguments.count("RUNTIME_REQUIREMENTS") : !arguments.empty()) {
        overlaid = own_arguments ? on_machine_of(*current, arguments) : for_read(*current, key, arguments);
    }
    const Settings& settings = overlaid ? *overlaid : *current;
    if (metric != nullptr) {
        return metric->read({settings, arguments});
    }
    const FilteredConfig filtered = settings.filtered();
    if (option != nullptr) {
        return filtered.read(*option);
    }
    const Setting* setting = settings.config.find_anonymous(key);
    if (is_npuw_key(key)) {  // Only NPUW knows its default, and the core reads it for every cache key.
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
    const Settings settings = for_read(*snapshot(), key, arguments);
    if (const Metric* metric = find_metric(key)) {
        return metric->is_listed({settings, arguments});
    }
    const Option* option = settings.config.desc().find(key);
    return option != nullptr && settings.filtered().is_listed(*option);
}

Settings PluginPropertyManager::for_compile(const ov::AnyMap& arguments) const {
    return changed(*snapshot(), arguments, Origin::Call, /*is_compile_or_import=*/true);
}

Settings PluginPropertyManager::for_import(const ov::AnyMap& arguments) const {
    const auto current = snapshot();
    const auto backend = on_machine_of(*current, arguments).backend;
    ov::AnyMap kept = arguments;
    std::erase_if(kept, [&](const auto& argument) {
        return is_for_compiler(current->config.desc().find(argument.first), *backend);
    });
    Settings settings = changed(*current, kept, Origin::Call, /*is_compile_or_import=*/true);
    settings.config = settings.config.without([&](const Setting& setting) {
        return setting.option == nullptr ? !is_npuw_key(setting.key) : is_for_compiler(setting.option, *backend);
    });
    return settings;
}

Settings PluginPropertyManager::for_portable_model(const ov::AnyMap& arguments) const {
    const auto current = snapshot();
    const auto backend = on_machine_of(*current, arguments).backend;
    ov::AnyMap for_compiler;
    ov::AnyMap others;
    for (const auto& argument : arguments) {
        (is_for_compiler(current->config.desc().find(argument.first), *backend) ? for_compiler : others)
            .insert(argument);
    }
    Settings settings = changed(*current, others, Origin::Call, /*is_compile_or_import=*/true);
    settings.config = settings.config.with(for_compiler, Origin::Call);
    return settings;
}

}  // namespace opennpu
