// Which member of a bundle a machine takes. `opennpu check` and the import of a bundle share these rules.
#pragma once

#include <tuple>

#include "compat/judgement.hpp"
#include "formats/bundle.hpp"

namespace opennpu {

/// Orders the blobs that a machine can run. The greater is the better: a real one, then more tiles, then a newer
/// compiler.
inline auto merit(const Descriptor& needs) { return std::tuple(!needs.is_virtual, needs.tiles, needs.compiler); }

struct RankedMember {
    /// The place in `Bundle::members`.
    std::size_t index;
    Judgement judgement;
};

/// Every member of one shape, the best first: those that are supported, then those that only the driver can judge, then
/// the rest. Of supported ones with the same merit, the one that was added last comes first.
std::vector<RankedMember> rank_members(const Bundle& bundle, std::size_t shape, const MachineFacts& machine);

}  // namespace opennpu
