#include "core/compat/judgement.hpp"
#include "target.hpp"

void opennpu::fuzz::examine(std::string& input) {
    const std::string text = descriptor_in(input);
    require(descriptor_in(requirements_text(text, 0, {2026, 5, 1})) == text);
    const Judgement judgement = judge(text, {"4000", 6, {1, 3, 0}, {11, 13, 0}});
    require((judgement.verdict == Verdict::Supported) == judgement.reasons.empty());
}
