// Reads the values of a TOML file, and refuses a wrong one with its line. Each function throws `Error`.
#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <vector>

#include "base/error.hpp"

namespace opennpu::cli {

Error manifest_mistake(const std::filesystem::path& manifest, std::size_t line, const Error& cause);

/// A value of the manifest, with the key that leads to it.
class TomlValue {
public:
    /// `file` and `node` must outlive this object.
    TomlValue(const std::filesystem::path& file, std::string key, const toml::node& node)
        : file_(&file), key_(std::move(key)), node_(&node) {}

    const std::string& key() const { return key_; }
    std::size_t line() const { return node_->source().begin.line; }
    bool is_table() const { return node_->is_table(); }
    bool is_false() const { return node_->is_boolean() && !node_->value_or(true); }

    /// The entries of a table, in the order of the file. Unless `known` is empty, it has the keys that are allowed,
    /// with spaces between them.
    std::vector<TomlValue> entries(std::string_view known = {}) const;
    /// The items of a list. Any other value is a list of itself.
    std::vector<TomlValue> items() const;
    std::string text() const;
    /// Text as it is, and a number, true or false as it would be typed on a command line.
    std::string word() const;
    double number() const;
    bool flag() const;
    /// Relative to the manifest, and with either kind of slash. The file or the folder exists.
    std::filesystem::path existing_path() const;

    [[noreturn]] void refuse(const std::string& why, const std::string& hint) const;
    /// Returns the result of `step`, and gives any `Error` of it this value's line.
    template <class Step>
    auto blamed_for(Step step) const {
        try {
            return step();
        } catch (const Error& error) {
            throw manifest_mistake(*file_, line(), error);
        }
    }

private:
    const std::filesystem::path* file_;
    std::string key_;
    const toml::node* node_;
};

toml::table read_toml(const std::filesystem::path& path);

}  // namespace opennpu::cli
