// What a row of option_table.hpp can say about an option, and the index of such a table.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <unordered_map>

#include "base/version.hpp"
#include "plugin/properties/value_types.hpp"

namespace opennpu {

class Config;

/// The facts about the local device that defaults and availability depend on.
struct DeviceTraits {
    std::string architecture;
    std::uint32_t tiles = 0;
    std::uint32_t stepping = 0;
    /// Zero for an extension that the driver lacks.
    Version graph_extension, queue_extension, context_extension;
};

/// A condition on the device. `holds` is given null on a machine with no device, and if it is null itself, the
/// condition is always met.
struct DeviceCondition {
    std::string_view description;
    bool (*holds)(const DeviceTraits* device) = nullptr;
};

/// Who acts on an option.
enum class Mode {
    /// Never reaches the compiler.
    RunTime,
    /// Exists only while the selected compiler accepts it.
    CompileTime,
    /// Used by the plugin, and sent to a compiler that accepts it.
    Both,
};

enum class Access {
    ReadWrite,
    /// Cannot be set on the plugin, but can be passed to a compile or an import.
    ReadOnly,
    /// Reads as an empty value.
    WriteOnly,
    /// Can only be passed to a compile or an import. On the plugin it is not listed, and reads as an empty value.
    PerCall,
};

/// When a compiled model has the option. Only a `Settable` one can be changed there.
enum class OnModel {
    Never,
    IfSet,
    /// If it was set, and the model was compiled and not imported.
    IfSetForCompile,
    /// It can always be read, but is listed only if it was set.
    ListedIfSet,
    Always,
    Settable,
};

/// One row of option_table.hpp.
struct Option {
    std::string_view key;
    std::string_view summary;
    const ValueType* type;

    /// A row has at most one of these two defaults. With neither, and no getter, the option has no value until it is
    /// set.
    std::optional<std::string_view> default_text;
    ov::Any (*computed_default)(const DeviceTraits* device) = nullptr;
    /// Answers every read, set or not, from the whole configuration.
    ov::Any (*getter)(const Config& config, const DeviceTraits* device) = nullptr;
    /// Describes the default in the manual, where there is no `default_text`.
    std::string_view default_description;

    Mode mode = Mode::RunTime;
    /// For drivers that cannot list their options, the oldest compiler that takes this one. Empty if none of theirs
    /// does.
    std::optional<Version> legacy_compiler;
    /// Without this the option does not exist, unless its mode is `Both` and the compiler accepts it.
    DeviceCondition needs;
    /// False if the compiler gets it and writes the same blob all the same. It then stays out of the cache key.
    bool changes_blob = true;

    Access access = Access::ReadWrite;
    /// A public option is listed in SUPPORTED_PROPERTIES while `listed_if` holds. A private one works all the same.
    bool is_public = true;
    DeviceCondition listed_if;
    OnModel on_model = OnModel::Never;
    /// A compiled model lists the options that it has, private ones too, unless this is false.
    bool is_listed_on_model = true;

    /// The environment variable that gives the option its initial value.
    const char* environment = nullptr;
    std::array<std::string_view, 2> deprecated_keys{};
    /// Narrows the type's values. `valid_values` says to what, for the error message and the manual.
    bool (*validate)(const ov::Any& value) = nullptr;
    std::string_view valid_values;
    /// A discarded option is accepted but not stored, so that a setting keeps no model or blob alive.
    bool discarded = false;

    /// The values that the option takes, in words that can follow "use".
    std::string describe_values() const;
};

/// A table of options, indexed by key. Immutable.
class OptionsDesc {
public:
    /// The rows must outlive it.
    explicit OptionsDesc(std::span<const Option> rows);

    std::span<const Option> rows() const { return rows_; }
    /// Finds an option by its key or by a deprecated one. Null if there is none.
    const Option* find(std::string_view key) const;
    /// Empty unless the option has `default_text`.
    const ov::Any& fixed_default(const Option& option) const { return defaults_[&option - rows_.data()]; }

private:
    std::span<const Option> rows_;
    std::unordered_map<std::string_view, const Option*> by_key_;
    std::vector<ov::Any> defaults_;
};

/// The options of option_table.hpp.
const OptionsDesc& options_desc();

}  // namespace opennpu
