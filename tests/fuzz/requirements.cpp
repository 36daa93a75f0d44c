#include "compat/stated_requirements.hpp"
#include "target.hpp"

void opennpu::fuzz::examine(std::string& input) {
    const StatedRequirements stated = StatedRequirements::read(input);
    require(!stated.fixed || (stated.fixed->verdict != Verdict::Supported && stated.descriptor.empty()));
    const Requirements read = Requirements::parse(input);
    const Requirements again = Requirements::parse(read.text());
    require(again.descriptor == read.descriptor && again.needs_weights == read.needs_weights);
    const Judgement judgement = judge(read.descriptor, {"4000", 6, {1, 3, 0}, {11, 13, 0}});
    require((judgement.verdict == Verdict::Supported) == judgement.reasons.empty());
}
