#include "front/inspecting/inspect.hpp"

#include "core/base/error.hpp"
#include "core/blob/requirements.hpp"
#include "core/releases/families.hpp"
#include "core/releases/installation.hpp"
#include "front/inspecting/blob_file.hpp"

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

Json requirements_json(const BlobFile::Contents& contents) {
    if (contents.descriptor.empty()) {
        return {};
    }
    // A bare payload does not say who wrote it. No verdict depends on that, but the text must name a release.
    const Metadata metadata =
        contents.container ? contents.container->metadata
                           : Metadata{.openvino = release_in_name(find_openvino()).value_or(families().back().release)};
    return requirements_text(contents.descriptor, metadata.batch, metadata.openvino);
}

const char* checksum_state(const BlobFile& file, const BlobFile::Contents& contents, bool verify) {
    if (!verify) {
        const bool has_one =
            (contents.container && contents.container->provenance) || contents.payload == PayloadKind::Virtual;
        return has_one ? "not checked" : "absent";
    }
    try {
        return file.verify(contents) ? "ok" : "absent";
    } catch (const Error&) {
        return "mismatch";
    }
}

}  // namespace

Json inspect_blob(const std::filesystem::path& path, bool verify) {
    const BlobFile file(path);
    const BlobFile::Contents contents = file.read();
    const auto& container = contents.container;
    const auto needs = parsed_descriptor(contents.descriptor);
    const Provenance* origin = container && container->provenance ? &*container->provenance : nullptr;
    const char* kind = container ? "blob" : "raw payload";
    return {{"file", path.string()},
            {"size", file.size()},
            {"kind", file.is_cache_entry() ? "cache entry" : kind},
            {"payload_format", std::array{"unknown", "elf", "virtual"}.at(static_cast<std::size_t>(contents.payload))},
            {"payload_size", contents.payload_size},
            {"virtual", contents.payload == PayloadKind::Virtual || (needs && needs->is_virtual)},
            {"descriptor", text_or_null(contents.descriptor)},
            {"requirements", requirements_json(contents)},
            {"needs", needs ? needs_json(*needs) : Json()},
            {"metadata", container ? metadata_json(container->metadata) : Json()},
            {"writer", origin != nullptr ? Json(origin->writer) : Json()},
            {"compiler_type", origin != nullptr ? text_or_null(origin->compiler_type) : Json()},
            {"checksum", checksum_state(file, contents, verify)},
            {"model_name", text_or_null(contents.model.name)},
            {"options", contents.model.options},
            {"inputs", ports_json(contents.model.inputs)},
            {"outputs", ports_json(contents.model.outputs)}};
}

}  // namespace opennpu
