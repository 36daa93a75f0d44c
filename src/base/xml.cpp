#include "base/xml.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "base/error.hpp"

namespace opennpu {

std::vector<std::string> select_in_xml(std::string_view xml, const char* xpath) {
    pugi::xml_document document;
    document.load_buffer(xml.data(), xml.size());
    std::vector<std::string> values;
    for (const pugi::xpath_node& found : document.select_nodes(xpath)) {
        values.emplace_back(found.attribute().value());
    }
    return values;
}

std::string edited_xml(std::string_view xml, const char* xpath, const std::function<void(pugi::xpath_node)>& edit) {
    pugi::xml_document document;
    if (const auto parsed = document.load_buffer(xml.data(), xml.size(), pugi::parse_cdata); !parsed) {
        throw Error("The XML cannot be read.", fmt::format("at byte {}: {}.", parsed.offset, parsed.description()));
    }
    std::ranges::for_each(document.select_nodes(xpath), edit);
    std::ostringstream changed;
    document.save(changed, "\t", pugi::format_indent | pugi::format_no_escapes);
    return std::move(changed).str();
}

std::string with_xml_attributes(std::string_view xml, const char* xpath,
                                const std::function<std::string(const std::string&)>& change) {
    return edited_xml(xml, xpath, [&](pugi::xpath_node found) {
        found.attribute().set_value(change(found.attribute().value()).c_str());
    });
}

}  // namespace opennpu
