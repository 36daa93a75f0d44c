#include "tools/models/portable_store.hpp"

#include <pugixml.hpp>
#include <sstream>
#include <unordered_map>

#include "base/xml.hpp"
#include "os/files.hpp"

namespace opennpu {
namespace {

constexpr const char* kConstantsData = "//layer[@type='Const']/data";

std::string_view bytes_of_constant(pugi::xpath_node data, const SharedBytes& weights) {
    return as_text(weights.bytes)
        .substr(data.node().attribute("offset").as_ullong(), data.node().attribute("size").as_ullong());
}

}  // namespace

SharedBytes PortableStore::map_weights() const { return map_file(weights_file(), "The portable model's weights"); }

void PortableStore::add_shape(const Serialize& serialize) {
    ScratchFile own_file(output_);
    std::ostringstream xml;
    own_file.append([&](std::ostream& weights) { serialize(xml, weights); });
    if (!weights_) {
        weights_ = std::move(own_file);
        xmls_.push_back(std::move(xml).str());
        return;
    }
    const SharedBytes stored = map_weights();
    std::unordered_map<std::string_view, std::uint64_t> offsets;
    for (const std::string& earlier : xmls_) {
        edited_xml(earlier, kConstantsData, [&](pugi::xpath_node data) {
            offsets.try_emplace(bytes_of_constant(data, stored), data.node().attribute("offset").as_ullong());
        });
    }
    const SharedBytes own = map_file(own_file.path(), "The model's weights");
    std::uint64_t end = stored.bytes.size();
    weights_->append([&](std::ostream& weights) {
        xmls_.push_back(edited_xml(xml.str(), kConstantsData, [&](pugi::xpath_node data) {
            const auto [constant, is_new] = offsets.try_emplace(bytes_of_constant(data, own), end);
            if (is_new) {
                weights << constant->first;
                end += constant->first.size();
            }
            data.node().attribute("offset").set_value(constant->second);
        }));
    });
}

}  // namespace opennpu
