#include "formats/foreign_bundle.hpp"

#include "formats/container.hpp"
#include "formats/npuw_seal.hpp"
#include "formats/payload.hpp"
#include "target.hpp"

void opennpu::fuzz::examine(std::string& input) {
    if (const auto seal = NpuwSeal::read(Source(as_bytes(input)))) {
        require(seal->body_size < input.size());
    }
    std::uint64_t total = 0;
    for (const Source& member : members_of(Source(as_bytes(input)))) {
        require(starts_as_npu_payload(member) && member.ends_with(kContainerMagic));
        total += member.size();
    }
    require(total <= input.size());
}
