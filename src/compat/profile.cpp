#include "compat/profile.hpp"

#include "compat/platforms.hpp"

namespace opennpu {

Version Profile::extension(std::string_view extension_name) const {
    const auto found = extensions.find(extension_name);
    return found == extensions.end() ? Version() : found->second;
}

MachineFacts Profile::facts() const {
    return {.platform = std::string(architecture_of(pci_id)),
            .tiles = tiles,
            .elf = driver ? driver->elf : Version(),
            .mapped_inference = driver ? driver->mapped_inference : Version(),
            .runs = hardware ? MachineFacts::Runs::RealBlobs : MachineFacts::Runs::Both};
}

}  // namespace opennpu
