#include "compat/member_choice.hpp"

#include <algorithm>

namespace opennpu {

std::vector<RankedMember> rank_members(const Bundle& bundle, std::size_t shape, const MachineFacts& machine) {
    std::vector<RankedMember> ranked;
    for (std::size_t index = 0; index < bundle.members.size(); ++index) {
        if (bundle.members[index].shape == shape) {
            ranked.push_back({index, judge(bundle.members[index].needs, machine)});
        }
    }
    const auto rank = [&](const RankedMember& member) {
        const Verdict verdict = member.judgement.verdict;
        const Descriptor& needs = bundle.members[member.index].needs;
        return std::tuple(verdict == Verdict::Supported, verdict != Verdict::Unsupported,
                          needs.platform == machine.platform, merit(needs),
                          verdict == Verdict::Supported ? member.index : 0);
    };
    std::stable_sort(ranked.begin(), ranked.end(), [&](auto& one, auto& other) { return rank(one) > rank(other); });
    return ranked;
}

}  // namespace opennpu
