#include "plugin/import_export/runtime_requirements.hpp"

#include "compat/judgement_json.hpp"
#include "compat/stated_requirements.hpp"

namespace opennpu {

Judgement check_compatibility(const Device& device, const std::string& requirements) {
    const StatedRequirements stated = StatedRequirements::read(requirements);
    Judgement judgement = stated.fixed ? *stated.fixed : device.judge(stated.descriptor);
    judgement.notes.insert(judgement.notes.end(), stated.notes.begin(), stated.notes.end());
    return judgement;
}

std::string compatibility_report(const Device& device, const std::string& requirements) {
    return json_text(judgement_json(check_compatibility(device, requirements)));
}

}  // namespace opennpu
