#include "compat/judgement.hpp"
#include "target.hpp"

void opennpu::fuzz::examine(std::string& input) {
    const Requirements read = Requirements::parse(input);
    const Requirements again = Requirements::parse(read.text());
    require(again.descriptor == read.descriptor && again.needs_weights == read.needs_weights);
    const Judgement judgement = judge(read.descriptor, {"4000", 6, {1, 3, 0}, {11, 13, 0}});
    require((judgement.verdict == Verdict::Supported) == judgement.reasons.empty());
}
