#include "openvino/releases/families.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace opennpu {
namespace {

constexpr std::array kFamilies{
#include "family_rows.inc"
};

std::vector<std::string> built_releases() {
    std::vector<std::string> releases;
    for (const Family& family : kFamilies) {
        if (family.is_built && (releases.empty() || releases.back() != family.release.short_text())) {
            releases.push_back(family.release.short_text());
        }
    }
    return releases;
}

}  // namespace

std::span<const Family> families() { return kFamilies; }

std::string served_releases() { return join(built_releases(), ", "); }

std::string served_release_advice() {
    const bool has_all = std::ranges::all_of(kFamilies, &Family::is_built);
    return fmt::format(
        "use OpenVINO {0}: `pip install 'openvino=={0}.*'`. Or {1}.", built_releases().back(),
        has_all ? "for a later release, update OpenNPU"
                : fmt::format("build OpenNPU with OPENNPU_FAMILIES=all, for {} to {}",
                              kFamilies.front().release.short_text(), kFamilies.back().release.short_text()));
}

Error unserved_release(const std::string& found) {
    return Error(fmt::format("OpenNPU {} was built for OpenVINO {}, and cannot be used here.", opennpu_version(),
                             served_releases()),
                 found, served_release_advice());
}

}  // namespace opennpu
