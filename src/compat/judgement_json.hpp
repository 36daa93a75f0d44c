#pragma once

#include "base/json.hpp"
#include "compat/judgement.hpp"

namespace opennpu {

/// The form in OPENNPU_COMPATIBILITY_REPORT and in `opennpu check --json`.
inline Json judgement_json(const Judgement& judgement) {
    Json reasons = Json::array();
    for (const Reason& reason : judgement.reasons) {
        reasons.push_back({{"requirement", reason.requirement},
                           {"needed", reason.needed},
                           {"found", reason.found},
                           {"remedy", reason.remedy},
                           {"message", reason.text()}});
    }
    return {{"verdict", verdict_name(judgement.verdict)}, {"reasons", std::move(reasons)}, {"notes", judgement.notes}};
}

}  // namespace opennpu
