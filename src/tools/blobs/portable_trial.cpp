#include "tools/blobs/portable_trial.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "formats/tally.hpp"
#include "level_zero/declarations/virtual_npu.hpp"
#include "os/file_system.hpp"

namespace opennpu {
namespace {

/// Puts the text on one line and drops its full stop, so that it can stand inside a `Reason`.
std::string as_clause(std::string_view text) {
    std::string clause = join(words(text), " ");
    if (clause.ends_with('.')) {
        clause.pop_back();
    }
    return clause;
}

/// Throws `Error` with what the child printed, if it gave no answer.
Json answer_of_trial(const PortableTrial& wanted, const Profile& machine) {
    Command trial = trial_command({absolute_path(wanted.file), wanted.repairs, wanted.shape}, profile_text(machine));
    for (const char* name : {virtual_abi::kProfileVariable, kTallyVariable, "OPENNPU_REPAIR", "OPENNPU_SPLIT",
                             virtual_abi::kFindingsVariable}) {
        trial.variables[name] = std::nullopt;
    }
    const auto [has_ended_well, printed] = trial.run_for_output();
    Json answer = Json::parse(split(trim(printed), '\n').back(), nullptr, /*allow_exceptions=*/false);
    if (!has_ended_well || !answer.is_object()) {
        throw Error("Its trial failed.", printed);
    }
    return answer;
}

}  // namespace

std::string trial_answer(const std::optional<Error>& refusal) {
    Json answer = Json::object();
    if (refusal) {
        answer = {{"refusal", refusal->detail().empty() ? refusal->summary() : refusal->detail()},
                  {"hint", refusal->hint()}};
    }
    return "\n" + answer.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

Judgement try_portable_model(const PortableTrial& trial, const Profile& machine) {
    try {
        const Json answer = answer_of_trial(trial, machine);
        if (!answer.contains("refusal")) {
            return {};
        }
        return Judgement::unsupported({"compiler", "a compiler that takes the portable model",
                                       "this refusal of " + as_clause(answer["refusal"].get<std::string>()),
                                       answer["hint"]});
    } catch (const Error& error) {
        return {Verdict::NotApplicable,
                {{"compiler", "its portable model to be judged", "that it cannot be. " + as_clause(error.reason()),
                  "install OpenVINO beside OpenNPU, or ship a blob for this machine."}}};
    }
}

}  // namespace opennpu
