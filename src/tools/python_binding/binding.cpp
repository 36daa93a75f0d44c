// The C functions behind the Python package. Only python/opennpu/_native.py calls them, so they are no stable
// interface.
#include <cstring>
#include <span>

#include "base/error.hpp"
#include "compat/built_in_profiles.hpp"
#include "openvino/releases/family_library.hpp"
#include "openvino/releases/installation.hpp"
#include "tools/blobs/bundle_builder.hpp"
#include "tools/blobs/check.hpp"
#include "tools/blobs/inspect.hpp"
#include "tools/machines/local_machine.hpp"
#include "tools/machines/plugin_lists.hpp"

namespace opennpu {
namespace {

/// Encrypts `plain`, and returns the size of the result. `ciphertext` points to it until the next call.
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

/// An empty `profile` stands for this machine. `openvino` holds the application's release, if one was named.
Json check(Candidate candidate, const std::string& profile, std::span<const std::string> openvino) {
    if (!openvino.empty()) {
        candidate.plugin = IntelPlugin::of_release(openvino[0]);
    }
    const std::string name = profile.empty() ? profile_from_environment() : profile;
    const Profile machine = name.empty() ? capture_machine("") : load_profile(name);
    return assessment_json(candidate.on(machine), machine);
}

Json answer(const std::vector<std::string>& words, Cipher cipher) {
    const std::string& call = words.at(0);
    if (call == "inspect") {
        return inspect_blob(words.at(1), {words.at(2) == "verify", words.at(3) == "raw"});
    }
    if (call == "check_blob") {
        const Scrutiny scrutiny{words.at(3) == "verify", words.at(4) == "raw"};
        return check(Candidate::from_file(words.at(1), scrutiny), words.at(2), std::span(words).subspan(5));
    }
    if (call == "check_requirements") {
        return check(Candidate::from_requirements(words.at(1)), words.at(2), std::span(words).subspan(3));
    }
    if (call == "bundle") {
        write_bundle(std::span(words).subspan(3), words.at(1), words.at(2) == "assume", cipher);
        return {};
    }
    if (call == "extract") {
        extract_member(words.at(1), words.at(2), words.at(3), words.at(4));
        return {};
    }
    if (call == "profile") {
        return Json::parse(profile_text(load_profile(words.at(1))));
    }
    if (call == "profile_names") {
        return words.at(1) == "releases" ? built_in_profile_names() : current_profile_names();
    }
    if (call == "family") {
        if constexpr (kIsWindows) {  // Nothing of ours is built for a family there.
            return {};
        } else {
            return family_of(require_openvino()).name;
        }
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
/// ran out. The caller passes the text to `opennpu_free`.
extern "C" [[gnu::visibility("default")]] char* opennpu_call(const char* const* words, std::size_t count,
                                                             opennpu::Cipher cipher) noexcept {
    try {
        return strdup(opennpu::json_text(opennpu::reply({words, count}, cipher)).c_str());
    } catch (...) {
        return nullptr;
    }
}

extern "C" [[gnu::visibility("default")]] void opennpu_free(char* reply) noexcept { std::free(reply); }
