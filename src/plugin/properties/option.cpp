#include "plugin/properties/option.hpp"

#include "plugin/properties/option_table.hpp"

namespace opennpu {

std::string Option::describe_values() const {
    if (!valid_values.empty()) {
        return std::string(valid_values);
    }
    if (!type->spellings.empty()) {
        return describe_spellings(type->spellings);
    }
    return type->parse != nullptr ? std::string(type->valid_values) : "a value of type " + std::string(type->name);
}

OptionsDesc::OptionsDesc(std::span<const Option> rows) : rows_(rows) {
    for (const Option& option : rows) {
        by_key_[option.key] = &option;
        for (const std::string_view key : option.deprecated_keys) {
            if (!key.empty()) {
                by_key_[key] = &option;
            }
        }
        defaults_.push_back(option.default_text ? option.type->parse(*option.default_text) : ov::Any());
    }
}

const Option* OptionsDesc::find(std::string_view key) const {
    const auto found = by_key_.find(key);
    return found == by_key_.end() ? nullptr : found->second;
}

const OptionsDesc& options_desc() {
    static const auto* const desc = new OptionsDesc(kOptions);  // Never destroyed: a global core may outlive statics.
    return *desc;
}

}  // namespace opennpu
