#include "plugin/properties/config.hpp"

#include <fmt/format.h>

#include <iomanip>
#include <sstream>

#include "base/error.hpp"
#include "plugin/properties/npuw_keys.hpp"
#include "plugin/properties/option_table.hpp"

namespace opennpu {
namespace {

constexpr std::size_t kLongestValue = std::size_t{64} << 10U;

std::string_view origin_phrase(Origin origin) {
    return std::array{"the default", "from the environment", "passed to set_property", "passed to the call",
                      "chosen by the plugin"}
        .at(static_cast<std::size_t>(origin));
}

[[noreturn]] void refuse_setting(const Setting& setting, const std::string& why, const std::string& hint) {
    throw Error(fmt::format("{}={} was refused ({}).", printable(setting.key), quote(setting.text),
                            origin_phrase(setting.origin)),
                why, hint);
}

std::string text_of(const ov::Any& given, const Option* option) {
    if (given.empty()) {
        return {};
    }
    const bool is_typed = option != nullptr && given.type_info() == *option->type->id;
    return is_typed ? option->type->print(given) : given.as<std::string>();
}

/// Its text would be its address.
void require_no_python_object(const Setting& setting, const ov::Any& given) {
    if (!given.empty() && std::string_view(given.type_info().name()).find("pybind11") != std::string_view::npos) {
        throw Error(fmt::format("{} was refused ({}).", printable(setting.key), origin_phrase(setting.origin)),
                    "OpenVINO's Python binding does not convert values of that type.",
                    "pass a plain int, bool or str, or use opennpu.core(), which converts it.");
    }
}

/// Build flags have no escapes, and a compiler looks for their section names anywhere in them.
void require_safe_in_flags(const Setting& setting) {
    const auto unsafe = [](unsigned char letter) { return letter == '"' || letter < ' ' || letter == '\x7f'; };
    const std::string& text = setting.text;
    if (std::any_of(text.begin(), text.end(), unsafe) || text.ends_with('\\') ||
        text.find("--config") != std::string::npos || text.find("--inputs_") != std::string::npos ||
        text.find("--outputs_") != std::string::npos) {
        refuse_setting(setting, "it would not reach the compiler as one value, since build flags have no escapes.",
                       "leave out double quotes, control characters, a final backslash and the flags' own names.");
    }
}

void parse_into(Setting& setting, const ov::Any& given) {
    const Option* option = setting.option;
    if (is_npuw_key(setting.key)) {  // It may be a map or a function, and never reaches a compiler's flags.
        setting.value = given;
        return;
    }
    if (option != nullptr && option->type->parse == nullptr) {
        if (given.is<std::string>() && given.as<std::string>().empty()) {  // What it reads as before OpenVINO 2026.2.
            return;
        }
        if (!given.empty() && given.type_info() != *option->type->id) {
            refuse_setting(setting, "it has the wrong type.", fmt::format("use {}.", option->describe_values()));
        }
        setting.value = given;
        return;
    }
    require_no_python_object(setting, given);
    setting.text = text_of(given, option);
    if (setting.text.size() > kLongestValue) {
        refuse_setting(setting, fmt::format("it is longer than the limit of {}.", human_size(kLongestValue)),
                       "shorten it.");
    }
    setting.value = option != nullptr ? option->type->parse(setting.text) : ov::Any(setting.text);
    if (option != nullptr) {
        if (setting.value.empty() || (option->validate != nullptr && !option->validate(setting.value))) {
            refuse_setting(setting, "it is not a value of that option.",
                           fmt::format("use {}.", option->describe_values()));
        }
        setting.text = option->type->print(setting.value);
    }
    if (option == nullptr || option->mode != Mode::RunTime) {
        require_safe_in_flags(setting);
    }
}

}  // namespace

std::string_view origin_name(Origin origin) {
    return std::array{"default", "environment", "set_property", "call", "plugin"}.at(static_cast<std::size_t>(origin));
}

Config Config::from_environment(const OptionsDesc& desc) {
    Config config(desc);
    for (const Option& option : desc.rows()) {
        if (const auto text = option.environment != nullptr ? environment(option.environment) : std::nullopt) {
            try {
                config.set(std::string(option.key), *text, Origin::Environment);
            } catch (const Error& error) {
                config.log().notice(fmt::format("{} is ignored. {}", option.environment, error.what()));
            }
        }
    }
    return config;
}

Config Config::with(const ov::AnyMap& changes, Origin origin) const {
    Config next(*desc_);
    next.settings_.reserve(settings_.size() + changes.size());
    std::copy_if(settings_.begin(), settings_.end(), std::back_inserter(next.settings_),
                 [&](const auto& old) { return old->option != nullptr || !changes.contains(old->key); });
    for (const auto& [key, value] : changes) {
        try {
            next.set(key, value, origin);
        } catch (const Error& error) {
            throw error.about(key);
        }
    }
    return next;
}

std::string Config::text() const {
    std::vector<std::string> items;
    for (const auto& setting : settings_) {
        if (setting->option != nullptr ? setting->option->type->parse != nullptr : setting->value.is<std::string>()) {
            std::ostringstream item;
            item << setting->key << '=' << std::quoted(text_of(setting->value, setting->option));
            items.push_back(item.str());
        }
    }
    std::sort(items.begin(), items.end());
    return join(items, " ");
}

Config Config::with_text(std::string_view text, Origin origin) const {
    ov::AnyMap changes;
    std::istringstream items{std::string(text)};
    for (std::string key, value; std::getline(items >> std::ws, key, '=');) {
        if (key != first_word(key) || items.peek() != '"' || !(items >> std::quoted(value))) {
            throw Error("The options are malformed.", fmt::format("{} has no value between quotes.", quote(key)),
                        R"(write KEY="value".)");
        }
        changes[key] = value;
    }
    return with(changes, origin);
}

void Config::set(const std::string& key, const ov::Any& given, Origin origin) {
    const Option* option = desc_->find(key);
    if (option != nullptr && option->discarded) {
        return;
    }
    if (option != nullptr && option->key != key) {
        log().notice(fmt::format("{} is deprecated; use {}.", key, option->key));
    }
    const auto setting = std::make_shared<Setting>(Setting{option, option != nullptr ? std::string(option->key) : key});
    setting->origin = origin;
    parse_into(*setting, given);
    if (setting->value.empty()) {  // What a write-only option reads as. Writing that back changes nothing.
        return;
    }
    if (option != nullptr) {  // `with` has dropped the anonymous ones, of which there can be any number.
        std::erase_if(settings_, [&](const auto& old) { return old->option == option; });
    }
    settings_.push_back(setting);
}

const Setting* Config::find(const Option& option) const {
    for (const auto& setting : settings_) {
        if (setting->option == &option) {
            return setting.get();
        }
    }
    return nullptr;
}

const Setting* Config::find_anonymous(std::string_view key) const {
    for (const auto& setting : settings_) {
        if (setting->option == nullptr && setting->key == key) {
            return setting.get();
        }
    }
    return nullptr;
}

ov::Any Config::value(const Option& option, const DeviceTraits* device) const {
    if (option.getter != nullptr) {
        return option.getter(*this, device);
    }
    if (const Setting* setting = find(option)) {
        return setting->value;
    }
    return option.computed_default != nullptr ? option.computed_default(device) : desc_->fixed_default(option);
}

Log Config::log() const {
    const Setting* level = find(Key("LOG_LEVEL"));
    return Log(level != nullptr ? static_cast<LogLevel>(level->value.as<ov::log::Level>()) : LogLevel::Error);
}

}  // namespace opennpu
