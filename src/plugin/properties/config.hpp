#pragma once

#include <memory>
#include <vector>

#include "base/log.hpp"
#include "plugin/properties/option.hpp"
#include "plugin/properties/value_types.hpp"

namespace opennpu {

enum class Origin { Default, Environment, SetProperty, Call, Plugin };

/// "set_property", and so on.
std::string_view origin_name(Origin origin);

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

/// An option whose values are `T`, and that has a fixed default. With any other, the call does not compile.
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

/// The options that were set, as a value: a change makes a new one, so a refused call changes nothing.
class Config {
public:
    using Settings = std::vector<std::shared_ptr<const Setting>>;

    explicit Config(const OptionsDesc& desc = options_desc()) : desc_(&desc) {}
    /// An invalid value is ignored, with a warning.
    static Config from_environment(const OptionsDesc& desc = options_desc());

    /// Values come as text or as any fitting type. An unknown key becomes an anonymous option, for `FilteredConfig`
    /// to judge. Throws `Error` for a bad value.
    Config with(const ov::AnyMap& changes, Origin origin) const;

    /// `KEY="value" ...`, in order of key, for each setting that has a text form.
    std::string text() const;
    /// As `with`, from that text.
    Config with_text(std::string_view text, Origin origin) const;

    template <class Test>
    Config without(Test unwanted) const {
        Config rest = *this;
        std::erase_if(rest.settings_, [&](const auto& setting) { return unwanted(*setting); });
        return rest;
    }

    const OptionsDesc& desc() const { return *desc_; }
    const Settings& settings() const { return settings_; }
    /// Null unless it was set.
    const Setting* find(const Option& option) const;
    const Setting* find_anonymous(std::string_view key) const;

    /// What a read gives: the getter's answer, what was set, or else the default. Empty if there is neither.
    ov::Any value(const Option& option, const DeviceTraits* device) const;

    /// What was set, or else the default, without any getter. The reference is valid for as long as this `Config` is.
    template <class T>
    const T& get(TypedKey<T> key) const {
        const Setting* setting = find(key.option);
        return (setting != nullptr ? setting->value : desc_->fixed_default(key.option)).template as<T>();
    }

    Log log() const;

private:
    void set(const std::string& key, const ov::Any& given, Origin origin);

    const OptionsDesc* desc_;
    Settings settings_;
};

}  // namespace opennpu
