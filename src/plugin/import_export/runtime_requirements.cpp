#include "plugin/import_export/runtime_requirements.hpp"

#include "base/text.hpp"
#include "compat/judgement_json.hpp"
#include "formats/requirements.hpp"

namespace opennpu {

Judgement check_compatibility(const Device& device, const std::string& requirements) {
    if (trim(requirements).empty()) {
        return Judgement::without_descriptor();
    }
    try {
        const Requirements needs = Requirements::parse(requirements);
        Judgement judgement = device.judge(needs.descriptor);
        if (needs.needs_weights) {
            judgement.notes.emplace_back(kWeightsNote);
        }
        return judgement;
    } catch (const Error& error) {
        return Judgement::unreadable(error);
    }
}

std::string compatibility_report(const Device& device, const std::string& requirements) {
    return json_text(judgement_json(check_compatibility(device, requirements)));
}

}  // namespace opennpu
