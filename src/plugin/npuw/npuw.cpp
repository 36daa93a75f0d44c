#include "plugin/npuw/npuw.hpp"

#include <fmt/format.h>

#include <sstream>

#include "base/text.hpp"
#include "formats/foreign_bundle.hpp"
#include "formats/npuw_seal.hpp"
#include "openvino/plugin_abi/openvino_library.hpp"
#include "openvino/releases/installation.hpp"
#include "os/fork_copies.hpp"
#include "plugin/cache/cache_key.hpp"
#include "plugin/cache/cached_source.hpp"
#include "plugin/import_export/export.hpp"
#include "plugin/import_export/import.hpp"
#include "plugin/npuw/foreign_keys.hpp"
#include "plugin/npuw/split_model.hpp"
#include "plugin/properties/npuw_keys.hpp"
#include "plugin/properties/option_table.hpp"

namespace opennpu {
namespace {

Error cannot_load(const std::string& why, const std::string& hint) {
    return Error(fmt::format("NPUW is part of Intel's {}, which cannot be loaded.", kIntelPlugin), why, hint);
}

SharedLibrary intels_library() {
    // `opennpu exec` redirects the library to OpenNPU's under any path but one with these two dots.
    const std::filesystem::path path = openvino_library().parent_path() / "." / "." / kIntelPlugin;
    try {
        return SharedLibrary(path);
    } catch (const Error& error) {
        throw cannot_load(error.detail(),
                          "install OpenVINO with its NPU plugin, or compile a static model without NPU_USE_NPUW.");
    }
}

/// NPUW is not given this key for a sealed blob. We encrypt that ourselves, since NPUW's own encryption leaves a
/// language model's weights in the clear (LLMCompiledModel::export_model in
/// src/plugins/intel_npu/src/plugin/npuw/llm_compiled_model.cpp).
constexpr const char* kCallbacksKey = "CACHE_ENCRYPTION_CALLBACKS";

/// The properties of a call, together with those that were set on the plugin and that NPUW needs. Foreign keys are left
/// out: the cache key lacks them, so they must not change what is compiled.
ov::AnyMap properties_for_npuw(const Config& config, ov::AnyMap of_call) {
    std::erase_if(of_call, [&](const auto& property) {
        const bool is_ignored = property.first != kKvCachePrecision && is_foreign_key(property.first);
        if (is_ignored) {
            config.log().warning(
                fmt::format("{} is ignored, since it is no key of NPU or NPUW.", quote(property.first)));
        }
        return is_ignored;
    });
    for (const auto& [key, setting] : config.settings()) {
        // NPUW needs the last three because it stores and reads weights of its own, beside the parts.
        if (is_npuw_key(key) || key == kCallbacksKey || key == "CACHE_MODE" || key == "WEIGHTS_PATH") {
            of_call.emplace(key, setting->value);
        }
    }
    of_call["NPU_USE_NPUW"] = true;
    of_call["NPU_PART_OF_SPLIT_MODEL"] = true;  // NPUW passes on to the parts every key that starts with NPU_.
    return of_call;
}

/// NPUW reads whatever lies at its offsets, in WEIGHTS_PATH if there is one and otherwise in the model. So this
/// verifies the weights, and returns properties that point NPUW to the very bytes that were verified.
ov::AnyMap with_verified_weights(ov::AnyMap given, const WeightsRecord& recorded,
                                 const std::shared_ptr<const ov::Model>& model, const Config& config) {
    const std::filesystem::path path = config.get<std::string>(Key("WEIGHTS_PATH"));
    if (path.empty() || recorded.ranges.empty()) {
        if (model) {
            GivenWeights::in_model(model).require_same_as(recorded);
        }
        return given;
    }
    const GivenWeights weights = GivenWeights::in_file(path);
    weights.require_same_as(recorded);
    if (weights.model) {
        given.erase("WEIGHTS_PATH");
        given["MODEL_PTR"] = weights.model;
    } else {
        given["WEIGHTS_PATH"] = file_of_weights(path).string();
    }
    return given;
}

/// Whether the call is for an embedding model, and leaves it to NPUW where to split it.
bool is_embedding_split_by_default(const ov::AnyMap& given) {
    const auto embeds = given.find("NPUW_TEXT_EMBED");
    return embeds != given.end() && embeds->second.as<bool>() && !given.contains("NPUW_ONLINE_PIPELINE") &&
           !given.contains("NPUW_PLAN") && !given.contains("NPUW_LLM_PREFILL_CONFIG");
}

}  // namespace

const ov::IPlugin& Npuw::plugin(const Settings& settings) const {
    settings.backend->show_to_intels_plugin();
    const auto create = [&] {
        const SharedLibrary library = intels_library();
        if (library.find<void()>("opennpu_unfinished_tasks") != nullptr) {
            throw cannot_load("that file has been replaced with OpenNPU's.",
                              "put Intel's back, and use `opennpu exec`.");
        }
        std::shared_ptr<ov::IPlugin> plugin;
        library.require<void(std::shared_ptr<ov::IPlugin>&)>("create_plugin_engine")(plugin);
        plugin->set_device_name(owner_.get_device_name());
        plugin->set_core(owner_.get_core());
        limit_fork_copies();
        return plugin;
    };
    return *plugin_.ensure(create).get();
}

// A BERT model computes its attention mask partly from shapes alone. Once NPUW has fixed the shapes, it may make of
// those operations a part with no inputs, which it then refuses without asking any plugin (compile_for_device in
// src/plugins/intel_npu/src/plugin/npuw/compiled_model.cpp). Only NPUW knows its parts, so the split is tried first.
Npuw::Compiled Npuw::split_or_whole(const std::shared_ptr<const ov::Model>& model, const Settings& settings,
                                    ov::AnyMap given) const {
    const ov::IPlugin& npuw = plugin(settings);
    const std::uint64_t refused_before = refused_parts_;
    try {
        return npuw.compile_model(model, given);
    } catch (const ov::Exception& error) {
        // What the compiler has refused in a part, or has run out of time on, would fail in the whole model too.
        if (refused_parts_ != refused_before || !is_embedding_split_by_default(given)) {
            throw;
        }
        settings.config.log().warning("NPUW cannot split this embedding model, so it is compiled in one piece. " +
                                      message_of(error));
    }
    given["NPUW_ONLINE_PIPELINE"] = "NONE";
    return npuw.compile_model(model, given);
}

Npuw::Compiled Npuw::compile(const std::shared_ptr<const ov::Model>& model, const Settings& settings,
                             const ov::AnyMap& properties) const {
    ModelIdentity identity = identify(*model, settings.config);
    identity.weights = record_weights(*model, {});
    ov::AnyMap given = properties_for_npuw(settings.config, properties);
    given.erase(kCallbacksKey);
    if (encrypts(settings.config)) {
        given["NPU_PART_OF_ENCRYPTED_MODEL"] = true;
    }
    return std::make_shared<SplitModel>(owner_.shared_from_this(), split_or_whole(model, settings, given),
                                        std::move(identity), settings.config);
}

Npuw::Compiled Npuw::import(const Source& blob, const PassOn& pass_on, const std::shared_ptr<const ov::Model>& model,
                            const Settings& settings, const ov::AnyMap& properties) const {
    const Config& config = settings.config;
    ov::AnyMap given = properties_for_npuw(config, properties);
    const std::optional<NpuwSeal> seal = as_unusable_blob([&] { return NpuwSeal::read(blob); });
    if (config.get<bool>(Key("LOADED_FROM_CACHE"))) {
        require_wanted_encryption(seal && seal->encrypted, config);
        require_same_source(seal ? seal->identity : ModelIdentity(), model, config);
    }
    if (!seal) {  // Intel's plugin exported this blob, so there is nothing to verify it against.
        return pass_on(plugin(settings), given);
    }
    if (config.get<bool>(Key("OPENNPU_VERIFY_BLOB"))) {
        as_unusable_blob([&] { seal->verify(blob); });
    }
    given.erase(kCallbacksKey);
    const ov::AnyMap verified = with_verified_weights(given, seal->identity.weights, model, config);

    Compiled split;
    if (seal->encrypted) {
        std::istringstream plain(as_unusable_blob([&] {
            std::string text = decrypted(blob.read(0, seal->body_size), config);
            return is_npuw_blob(Source(as_bytes(text)))
                       ? std::move(text)
                       : throw Error("The blob was not decrypted.",
                                     "what the decrypt callback returned is no NPUW blob.",
                                     "use the key and the cipher that it was exported with.");
        }));
        split = plugin(settings).import_model(plain, verified);
    } else {
        split = pass_on(plugin(settings), verified);
    }
    return std::make_shared<SplitModel>(owner_.shared_from_this(), std::move(split), seal->identity, config);
}

}  // namespace opennpu
