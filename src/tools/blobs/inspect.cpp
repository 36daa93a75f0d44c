#include "tools/blobs/inspect.hpp"

#include "base/error.hpp"
#include "formats/requirements.hpp"
#include "formats/shape_texts.hpp"
#include "openvino/releases/families.hpp"
#include "openvino/releases/installation.hpp"
#include "tools/blobs/blob_file.hpp"

namespace opennpu {
namespace {

Json ports_json(const std::vector<Port>& ports) {
    Json list = Json::array();
    for (const Port& port : ports) {
        list.push_back(
            {{"name", port.label()}, {"names", port.tensor_names}, {"type", port.type}, {"shape", port.shape_text()}});
    }
    return list;
}

Json metadata_json(const Metadata& metadata) {
    return {{"version", metadata.version.short_text()},
            {"openvino", metadata.openvino.text()},
            {"compiler_version", metadata.compiler ? Json(metadata.compiler.short_text()) : Json()},
            {"batch", metadata.batch},
            {"input_layouts", metadata.input_layouts},
            {"output_layouts", metadata.output_layouts},
            {"encrypted", metadata.encrypted},
            {"weightless", !metadata.init_sizes.empty()},
            {"host_executed", metadata.host_executed}};
}

std::optional<Descriptor> parsed_descriptor(const std::string& text) {
    try {
        return Descriptor::parse(text);
    } catch (const Error&) {
        return std::nullopt;  // The text itself is still shown.
    }
}

Json needs_json(const Descriptor& needs) {
    const auto text = [](const std::optional<Version>& version) { return version ? Json(version->text()) : Json(); };
    return {{"platform", needs.platform},
            {"tiles", or_null(needs.tiles)},
            {"elf", text(needs.elf)},
            {"mapped_inference", text(needs.mapped_inference)},
            {"unknown_keys", needs.unknown_keys}};
}

Json requirements_json(const Blob& blob) {
    if (blob.descriptor.empty()) {
        return {};
    }
    // A bare payload does not say who wrote it. No verdict depends on that, but the text must name a release.
    const Metadata metadata =
        blob.container ? blob.container->metadata
                       : Metadata{.openvino = release_of_library(find_openvino()).value_or(families().back().release)};
    return Requirements::of(metadata, blob.descriptor, metadata.openvino).text();
}

template <class Verify>
const char* checksum_state(Scrutiny scrutiny, Verify verify) {
    if (!scrutiny.verify) {
        return "not checked";
    }
    try {
        verify();
        return "ok";
    } catch (const Error&) {
        return "mismatch";
    }
}

Json blob_json(const Blob& blob, Scrutiny scrutiny) {
    const auto& container = blob.container;
    const auto needs = parsed_descriptor(blob.descriptor);
    const Provenance* origin = blob.provenance();
    const bool has_checksum = origin != nullptr || blob.payload == PayloadKind::Virtual;
    Json report{{"size", blob.bytes.size()},
                {"kind", container ? "blob" : "raw payload"},
                {"payload_format",
                 std::array{"unknown", "elf", "virtual", "host-executed"}.at(static_cast<std::size_t>(blob.payload))},
                {"payload_size", blob.payload_size},
                {"virtual", blob.payload == PayloadKind::Virtual || (needs && needs->is_virtual)},
                {"descriptor", text_or_null(blob.descriptor)},
                {"requirements", requirements_json(blob)},
                {"needs", needs ? needs_json(*needs) : Json()},
                {"metadata", container ? metadata_json(container->metadata) : Json()},
                {"writer", origin != nullptr ? Json(origin->writer) : Json()},
                {"compiler_type", origin != nullptr ? text_or_null(origin->compiler_type) : Json()},
                {"checksum", has_checksum ? checksum_state(scrutiny, [&] { blob.verify(); }) : "absent"},
                {"model_name", text_or_null(blob.model.name)},
                {"fingerprint", text_or_null(fingerprint_text(blob.fingerprint()))},
                {"options", blob.model.options},
                {"inputs", ports_json(blob.model.inputs)},
                {"outputs", ports_json(blob.model.outputs)},
                {"states", ports_json(blob.states)},
                {"estimate_ms", or_null(blob.estimate_ms)},
                {"weightless", blob.is_weightless},
                {"notes", blob.notes(scrutiny)}};
    report.update(Json::parse((origin != nullptr ? origin->report : ModelReport()).json()));
    return report;
}

Json bundle_json(const std::vector<Blob>& blobs, Scrutiny scrutiny) {
    Json members = Json::array();
    for (const Blob& blob : blobs) {
        members.push_back(blob_json(blob, scrutiny));
    }
    const auto any_has = [&](const char* key, const Json& value) {
        return std::any_of(members.begin(), members.end(), [&](const Json& member) { return member[key] == value; });
    };
    const char* worst = "ok";
    for (const char* state : {"not checked", "absent", "mismatch"}) {
        worst = any_has("checksum", state) ? state : worst;
    }
    return {{"kind", "bundle"},
            {"virtual", any_has("virtual", true)},
            {"checksum", worst},
            {"members", members},
            {"portable", nullptr}};
}

Json wrapped_models_json(const BlobFile& file) {
    Json models = Json::array();
    for (const WrappedIr& model : file.wrapped_models()) {
        Json inputs = Json::array();
        for (const WrappedIr::Input& input : model.inputs) {
            inputs.push_back({{"name", input.name}, {"type", input.type}, {"shape", "[" + input.shape + "]"}});
        }
        models.push_back({{"file", text_or_null(model.file.string())},
                          {"model_name", text_or_null(model.name)},
                          {"weights_size", model.weights_size},
                          {"inputs", std::move(inputs)},
                          {"notes", Json::array({model.note()})}});
    }
    return models;
}

}  // namespace

Json inspect_blob(const std::filesystem::path& path, Scrutiny scrutiny) {
    const BlobFile file(path);
    const std::vector<Blob> blobs = file.is_uncompiled() ? std::vector<Blob>() : file.read();
    if (!blobs.empty()) {
        blobs[0].require_whole(scrutiny);
    }
    const char* bundle = file.bundle_kind();
    Json report{{"file", path.string()}};
    report.update(bundle != nullptr ? bundle_json(blobs, scrutiny) : blob_json(blobs[0], scrutiny));
    if (const auto own = file.own_bundle()) {
        report["checksum"] = checksum_state(scrutiny, [&] { own->verify(file.bytes()); });
        report["shapes"] = Json::array();
        for (const std::vector<Port>& inputs :
             own->shapes.empty() ? std::vector(1, blobs[0].model.inputs) : own->shapes) {
            report["shapes"].push_back(shapes_text(inputs));
        }
        for (std::size_t index = 0; index < own->members.size(); ++index) {
            report["members"][index]["shape"] = report["shapes"][own->members[index].shape];
        }
        if (const auto& model = own->portable) {
            report["portable"] = {
                {"size", model->size()}, {"encrypted", model->encrypted}, {"options", model->options}};
        }
    }
    if (const auto seal = file.seal(); seal && scrutiny.verify) {
        report["checksum"] = checksum_state(scrutiny, [&] { seal->verify(file.bytes()); });
    }
    if (bundle != nullptr) {
        report["models"] = wrapped_models_json(file);
        report["compatibility_info"] = text_or_null(file.compatibility_info());
    }
    if (!file.wrapped_models().empty() && report["checksum"] != "mismatch") {
        report["checksum"] = "absent";  // IR has none.
    }
    report["fingerprint"] = text_or_null(fingerprint_text(fingerprint_in(file, blobs)));
    report["size"] = file.size();
    report["bundle"] = bundle != nullptr ? Json(bundle) : Json();
    if (file.is_cache_entry()) {
        report["kind"] = "cache entry";
    } else if (file.is_uncompiled()) {
        report["kind"] = "model";
    }
    return report;
}

}  // namespace opennpu
