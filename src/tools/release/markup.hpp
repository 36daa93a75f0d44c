// Builds XML or HTML as a tree. pugixml escapes every text and attribute, so no name from a model can become markup.
#pragma once

#include <initializer_list>
#include <pugixml.hpp>
#include <string>

#include "base/text.hpp"

namespace opennpu::cli {

/// A cheap handle of a node. Its document must outlive it.
class Element {
public:
    using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

    explicit Element(pugi::xml_node node) : node_(node) {}

    /// Appends a child, and returns it.
    Element add(const char* tag, Attributes attributes = {}, std::string_view text = {}) const {
        pugi::xml_node child = pugi::xml_node(node_).append_child(tag);
        for (const auto& [name, value] : attributes) {
            child.append_attribute(name).set_value(allowed(value).c_str());
        }
        if (!text.empty()) {
            child.text().set(allowed(text).c_str());
        }
        return Element(child);
    }

private:
    /// XML has no way at all to write most control characters, invalid UTF-8, U+FFFE or U+FFFF.
    static std::string allowed(std::string_view text) {
        std::string result = printable_lines(text);
        for (const char* forbidden : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) {
            for (std::size_t at = result.find(forbidden); at != std::string::npos; at = result.find(forbidden, at)) {
                result.replace(at, 3, "\ufffd");
            }
        }
        return result;
    }

    pugi::xml_node node_;
};

}  // namespace opennpu::cli
