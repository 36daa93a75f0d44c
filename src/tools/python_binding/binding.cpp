// The one C function behind the Python package. It is private to that package.
#include <cstring>
#include <span>

#include "base/error.hpp"
#include "compat/built_in_profiles.hpp"
#include "compat/judgement_json.hpp"
#include "openvino/releases/family_library.hpp"
#include "openvino/releases/installation.hpp"
#include "tools/blobs/bundle_builder.hpp"
#include "tools/blobs/check.hpp"
#include "tools/blobs/inspect.hpp"
#include "tools/machines/local_machine.hpp"
#include "tools/machines/plugin_lists.hpp"

namespace opennpu {
namespace {

/// Gives the size of the ciphertext, and where it is until the next call.
using Cipher = std::size_t (*)(const char* plain, std::size_t size, const char** ciphertext);

void write_bundle(std::span<const std::string> blobs, const std::string& output, bool assumes_same_model,
                  Cipher cipher) {
    BundleBuilder builder(assumes_same_model);
    for (const std::string& blob : blobs) {
        builder.add_file(blob);
    }
    if (cipher != nullptr) {
        builder.encrypt([&](const std::string& plain) {
            const char* ciphertext = "";
            const std::size_t size = cipher(plain.data(), plain.size(), &ciphertext);
            return std::string(ciphertext, size);
        });
    }
    builder.write(output);
}

Json answer(const std::vector<std::string>& words, Cipher cipher) {
    const std::string& call = words.at(0);
    const auto machine = [&] {
        return words.at(2).empty() ? capture_machine(profile_from_environment()) : load_profile(words[2]);
    };
    if (call == "inspect") {
        return inspect_blob(words.at(1), {words.at(2) == "verify", words.at(3) == "raw"});
    }
    if (call == "check_blob") {
        const Scrutiny scrutiny{words.at(3) == "verify", words.at(4) == "raw"};
        const Candidate candidate = Candidate::from_file(words.at(1), scrutiny);
        const Outcome outcome = candidate.on(machine());
        Json result = judgement_json(outcome.judgement);
        result["member"] = text_or_null(candidate.member_name(outcome));
        return result;
    }
    if (call == "check_requirements") {
        return judgement_json(Candidate::from_requirements(words.at(1)).on(machine()).judgement);
    }
    if (call == "bundle") {
        write_bundle(std::span(words).subspan(3), words.at(1), words.at(2) == "assume", cipher);
        return {};
    }
    if (call == "extract") {
        extract_member(words.at(1), words.at(2), words.at(3));
        return {};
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

Json reply(std::span<const char* const> words, Cipher cipher) {
    try {
        return {{"result", answer({words.begin(), words.end()}, cipher)}};
    } catch (const std::exception& error) {
        return {{"error", message_of(error)}};
    }
}

}  // namespace
}  // namespace opennpu

/// Takes a call's name, its arguments, and a cipher or null. Returns JSON with "result" or "error", or null if memory
/// ran out.
extern "C" [[gnu::visibility("default")]] char* opennpu_call(const char* const* words, std::size_t count,
                                                             opennpu::Cipher cipher) noexcept {
    try {
        return strdup(opennpu::json_text(opennpu::reply({words, count}, cipher)).c_str());
    } catch (...) {
        return nullptr;
    }
}

extern "C" [[gnu::visibility("default")]] void opennpu_free(char* reply) noexcept { std::free(reply); }
