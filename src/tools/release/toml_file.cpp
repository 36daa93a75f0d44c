#include "tools/release/toml_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "os/files.hpp"

namespace opennpu::cli {

Error manifest_mistake(const std::filesystem::path& manifest, std::size_t line, const Error& cause) {
    return Error(fmt::format("The manifest {} was refused.", quote(manifest.string())),
                 fmt::format("line {}: {}", std::max<std::size_t>(line, 1), cause.reason()), cause.hint());
}

toml::table read_toml(const std::filesystem::path& path) {
    constexpr std::size_t kLargestManifest = std::size_t{1} << 20U;
    // toml++ limits the nesting of values, but not that of dotted keys, and follows those by recursion.
    constexpr std::ptrdiff_t kMostDotsOnALine = 256;
    const std::string text = read_text_file(path, "The manifest", kLargestManifest);
    const std::vector<std::string_view> lines = split(text, '\n');
    for (std::size_t line = 0; line < lines.size(); ++line) {
        if (std::ranges::count(lines[line], '.') > kMostDotsOnALine) {
            throw manifest_mistake(path, line + 1,
                                   Error(fmt::format("it has more than the limit of {} dots.", kMostDotsOnALine), {},
                                         "spread a long list over several lines."));
        }
    }
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        const std::size_t line = error.source().begin.line;
        const bool has_backslash = line - 1 < lines.size() && lines[line - 1].find('\\') != std::string_view::npos;
        throw manifest_mistake(path, line,
                               Error(printable(error.description()) + ".", {},
                                     has_backslash ? "write a path with /, or put it between single quotes."
                                                   : R"(write TOML, with plain quotes around text: file = "a.onnx".)"));
    }
}

void TomlValue::refuse(const std::string& why, const std::string& hint) const {
    throw manifest_mistake(*file_, line(), Error(why, {}, hint));
}

std::vector<TomlValue> TomlValue::entries(std::string_view known) const {
    if (!is_table()) {
        refuse(fmt::format("{} is not a table.", quote(key_)),
               fmt::format("write {} = {{ KEY = VALUE }}.", printable(key_)));
    }
    std::vector<TomlValue> all;
    for (const auto& [key, node] : *node_->as_table()) {
        all.emplace_back(*file_, std::string(key.str()), node);
    }
    std::ranges::sort(all, std::less(), [](const TomlValue& entry) { return entry.node_->source().begin; });
    for (const TomlValue& entry : all) {
        if (const auto keys = words(known); !keys.empty() && std::ranges::count(keys, entry.key_) == 0) {
            const auto meant = nearest(entry.key_, {keys.begin(), keys.end()});
            entry.refuse(fmt::format("the key {} is not known here.", quote(entry.key_)),
                         meant ? fmt::format("did you mean {}?", *meant) : fmt::format("use {}.", join(keys, ", ")));
        }
    }
    return all;
}

std::vector<TomlValue> TomlValue::items() const {
    if (!node_->is_array()) {
        return {*this};
    }
    std::vector<TomlValue> all;
    for (const toml::node& item : *node_->as_array()) {
        all.emplace_back(*file_, key_, item);
    }
    if (all.empty()) {
        refuse(fmt::format("the list {} is empty.", quote(key_)), "fill it, or leave it out.");
    }
    return all;
}

std::string TomlValue::text() const {
    if (!node_->is_string()) {
        refuse(fmt::format("the value of {} is not text.", quote(key_)), "put it between quotes.");
    }
    return node_->as_string()->get();
}

std::string TomlValue::word() const {
    if (node_->is_boolean()) {
        return flag() ? "true" : "false";
    }
    if (node_->is_integer()) {
        return std::to_string(node_->as_integer()->get());
    }
    return node_->is_floating_point() ? fmt::format("{}", node_->as_floating_point()->get()) : text();
}

double TomlValue::number() const {
    const std::optional<double> value = node_->is_number() ? node_->value<double>() : std::nullopt;
    if (!value || !std::isfinite(*value)) {
        refuse(fmt::format("the value of {} is not a number.", quote(key_)), "write it like 0.95, without quotes.");
    }
    return *value;
}

bool TomlValue::flag() const {
    if (!node_->is_boolean()) {
        refuse(fmt::format("the value of {} is neither true nor false.", quote(key_)), "write it without quotes.");
    }
    return node_->as_boolean()->get();
}

std::filesystem::path TomlValue::existing_path() const {
    std::string name = text();
    std::ranges::replace(name, '\\', '/');
    std::filesystem::path path = file_->parent_path() / name;
    if (name.empty() || printable(name) != name || !is_present(path)) {
        refuse(fmt::format("{} does not exist.", quote(path.string())),
               "a path is relative to the manifest. Write it with /.");
    }
    return path;
}

}  // namespace opennpu::cli
