// The one C function behind the Python package. It is private to that package.
#include <cstring>
#include <span>

#include "core/base/error.hpp"
#include "core/compat/built_in_profiles.hpp"
#include "core/compat/judgement_json.hpp"
#include "core/releases/family_library.hpp"
#include "core/releases/installation.hpp"
#include "front/inspecting/check.hpp"
#include "front/inspecting/inspect.hpp"
#include "front/inspecting/local_machine.hpp"
#include "front/inspecting/plugin_lists.hpp"

namespace opennpu {
namespace {

Json answer(const std::vector<std::string>& words) {
    const std::string& call = words.at(0);
    const auto machine = [&] {
        return words.at(2).empty() ? capture_machine(profile_from_environment()) : load_profile(words[2]);
    };
    if (call == "inspect") {
        return inspect_blob(words.at(1), words.at(2) == "verify");
    }
    if (call == "check_blob") {
        return judgement_json(Candidate::from_file(words.at(1), words.at(3) == "verify").judge_on(machine()));
    }
    if (call == "check_requirements") {
        return judgement_json(Candidate::from_requirements(words.at(1)).judge_on(machine()));
    }
    if (call == "profile") {
        return Json::parse(profile_text(load_profile(words.at(1))));
    }
    if (call == "profile_names") {
        return words.at(1) == "releases" ? built_in_profile_names() : current_profile_names();
    }
    if (call == "family") {
        return family_of(require_openvino()).name;
    }
    if (call == "intel_plugins_xml") {
        return intel_plugins_xml(words.at(1)).string();
    }
    throw Error("The Python package and its library are of different releases.", {}, "install OpenNPU again.");
}

Json reply(std::span<const char* const> words) {
    try {
        return {{"result", answer({words.begin(), words.end()})}};
    } catch (const std::exception& error) {
        return {{"error", message_of(error)}};
    }
}

}  // namespace
}  // namespace opennpu

/// Takes a call's name and its arguments. Returns JSON with "result" or "error", or null if memory ran out.
extern "C" [[gnu::visibility("default")]] char* opennpu_call(const char* const* words, std::size_t count) noexcept {
    try {
        return strdup(opennpu::json_text(opennpu::reply({words, count})).c_str());
    } catch (...) {
        return nullptr;
    }
}

extern "C" [[gnu::visibility("default")]] void opennpu_free(char* reply) noexcept { std::free(reply); }
