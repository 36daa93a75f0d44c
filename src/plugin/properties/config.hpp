#pragma once

#include <map>
#include <memory>

#include "base/log.hpp"
#include "plugin/properties/option.hpp"

namespace opennpu {

/// Where a value came from. `Plugin` is for what a compile has chosen, such as the compiler.
enum class Origin { Default, Environment, SetProperty, Call, Plugin };

/// An option that was set. Immutable.
struct Setting {
    /// Null for an anonymous option, which only the compiler may know.
    const Option* option = nullptr;
    std::string key;
    ov::Any value;
    std::string text;
    Origin origin = Origin::Default;
};

class Key;

/// The argument of `Config::get`: an option that has values of type `T` and a fixed default. Any other option makes the
/// call fail to compile.
template <class T>
struct TypedKey {
    // NOLINTBEGIN(google-explicit-constructor): a row or a key is written in its place.
    consteval TypedKey(const Option& row) : option(row) {
        if (row.type->name != kTypeOf<T>.name || !row.default_text) {
            option_has_another_type_or_no_fixed_default();
        }
    }
    consteval TypedKey(Key key);
    // NOLINTEND(google-explicit-constructor)

    const Option& option;

private:
    static void option_has_another_type_or_no_fixed_default() {}
};

/// The options that were set. A change makes a new `Config`, so a refused call changes nothing, and threads can share
/// one. Copies share their `Setting` objects.
class Config {
public:
    using SettingsByKey = std::map<std::string, std::shared_ptr<const Setting>, std::less<>>;

    explicit Config(const OptionsDesc& desc = options_desc()) : desc_(&desc) {}
    /// The options that environment variables set. An invalid value is ignored, with a warning.
    static Config from_environment(const OptionsDesc& desc = options_desc());

    /// A copy with `changes`, whose values may be text or of any type that prints as such text. An unknown key becomes
    /// an anonymous option, for `FilteredConfig` to judge. Throws `Error` for a bad value.
    Config with(const ov::AnyMap& changes, Origin origin) const;

    /// `KEY="value" ...`, in order of key, for each setting that has a text form.
    std::string text() const;
    /// As `with`, but the changes are in the form that `text` gives.
    Config with_text(std::string_view text, Origin origin) const;

    /// A copy that lacks each `Setting` for which `unwanted` is true.
    template <class Test>
    Config without(Test unwanted) const {
        Config rest = *this;
        std::erase_if(rest.settings_, [&](const auto& entry) { return unwanted(*entry.second); });
        return rest;
    }

    const OptionsDesc& desc() const { return *desc_; }
    const SettingsByKey& settings() const { return settings_; }
    /// Both give null unless the option was set.
    const Setting* find(const Option& option) const { return find_key(option.key); }
    const Setting* find_anonymous(std::string_view key) const {
        return desc_->find(key) == nullptr ? find_key(key) : nullptr;
    }

    /// What a read gives: the getter's answer, what was set, or else the default. Empty if there is none of these.
    ov::Any value(const Option& option, const DeviceTraits* device) const;

    /// What was set, or else the default, without any getter. The reference is valid for as long as this `Config` is.
    template <class T>
    const T& get(TypedKey<T> key) const {
        const Setting* setting = find(key.option);
        return (setting != nullptr ? setting->value : desc_->fixed_default(key.option)).template as<T>();
    }

    /// A log that writes at LOG_LEVEL.
    Log log() const;

private:
    const Setting* find_key(std::string_view key) const;
    void set(const std::string& key, const ov::Any& given, Origin origin);

    const OptionsDesc* desc_;
    SettingsByKey settings_;
};

}  // namespace opennpu
