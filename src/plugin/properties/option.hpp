#pragma once

#include <array>
#include <optional>
#include <span>
#include <unordered_map>

#include "base/version.hpp"
#include "plugin/properties/value_type.hpp"

namespace opennpu {

class Config;

/// What options ask of the local device.
struct DeviceTraits {
    std::string architecture;
    std::uint32_t tiles = 0;
    std::uint32_t stepping = 0;
    /// Zero for an extension that the driver lacks.
    Version graph_extension, queue_extension, context_extension;
};

/// A condition on the device, which is null if there is none.
struct DeviceCondition {
    std::string_view description;
    bool (*holds)(const DeviceTraits* device) = nullptr;
};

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
    /// Can still be passed to a compile or an import.
    ReadOnly,
    WriteOnly,
    /// Can only be passed to a compile or an import.
    PerCall,
};

/// How a compiled model shows the option. Only `Settable` can be changed there.
enum class OnModel { Never, IfSet, IfCompiled, Always, Settable };

/// One row of option_table.hpp.
struct Option {
    std::string_view key;
    std::string_view summary;
    const ValueType* type;

    /// At most one of these two. With neither, and no getter, the option has no value until it is set.
    std::optional<std::string_view> default_text;
    ov::Any (*computed_default)(const DeviceTraits* device) = nullptr;
    /// Answers every read, set or not, from the whole configuration.
    ov::Any (*getter)(const Config& config, const DeviceTraits* device) = nullptr;
    /// For the manual, where there is no `default_text`.
    std::string_view default_description;

    Mode mode = Mode::RunTime;
    /// The oldest compiler that takes it, for drivers that cannot list their options. None: no such compiler does.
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

    /// Gives its initial value.
    const char* environment = nullptr;
    std::array<std::string_view, 2> deprecated_keys{};
    /// Narrows the type's values. `valid_values` says to what, for the error message and the manual.
    bool (*validate)(const ov::Any& value) = nullptr;
    std::string_view valid_values;
    /// Accepted and forgotten, so that no model or blob stays alive through a setting.
    bool discarded = false;

    std::string describe_values() const;
};

/// A table of options, indexed by key. Immutable.
class OptionsDesc {
public:
    /// The rows must outlive it.
    explicit OptionsDesc(std::span<const Option> rows);

    std::span<const Option> rows() const { return rows_; }
    /// By its key or a deprecated one. Null if there is none.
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
