// Queries and edits of XML by XPath. pugixml does the work, and its header stays out of the callers' builds.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace opennpu {

/// The value of each attribute that `xpath` selects, and an empty string for each element. Malformed XML is searched
/// as far as it can be parsed.
std::vector<std::string> select_in_xml(std::string_view xml, const char* xpath);

/// Replaces the value of each attribute that `xpath` selects. `change` takes and returns text that is still escaped.
/// In XML that OpenVINO wrote, every other byte stays as it was. Throws `Error` if the XML is malformed.
std::string with_xml_attributes(std::string_view xml, const char* xpath,
                                const std::function<std::string(const std::string&)>& change);

}  // namespace opennpu
