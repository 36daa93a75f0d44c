#include "family/plugin/import.hpp"

#include "core/base/checksum.hpp"
#include "core/base/page_buffer.hpp"
#include "core/blob/requirements.hpp"
#include "family/config/option_table.hpp"
#include "family/model/ports.hpp"
#include "family/plugin/cache_key.hpp"
#include "family/plugin/export.hpp"

namespace opennpu {
namespace {

Container container_of(const Source& blob, const Config& config) {
    if (!config.get<bool>(Key("NPU_IMPORT_RAW_BLOB")) && !config.get<bool>(Key("NPU_DISABLE_VERSION_CHECK"))) {
        Container container = Container::read(blob);
        container.metadata.require_runnable();
        return container;
    }
    if (blob.size() == 0) {
        throw Error("This is not an NPU payload.", "it is empty.", "export the model again.");
    }
    const ov::EncryptionCallbacks* encryption = encryption_of(config);
    return {.payload_size = blob.size(), .metadata = {.encrypted = encryption != nullptr && encryption->decrypt}};
}

/// Reads a piece at a time, so that the checksum finds each piece still in the processor's cache.
void read_verified(const Source& stored, MutableBytes destination, const Container* verify) {
    RunningChecksum sum;
    stored.for_each_piece([&](std::uint64_t offset, std::uint64_t size) {
        stored.read_into(offset, destination.subspan(offset, size));
        if (verify != nullptr) {
            sum.add(destination.subspan(offset, size));
        }
    });
    if (verify != nullptr) {
        verify->require_checksum(sum.value());
    }
}

SharedBytes plain_payload(const Source& stored, std::shared_ptr<const void> owner, const Device& device,
                          const Container* verify) {
    if (const auto view = stored.view(); view && is_used_in_place(device, *view)) {
        if (verify != nullptr) {
            verify->require_checksum(checksum(*view));
        }
        return {*view, std::move(owner)};
    }
    const auto buffer = std::make_shared<PageBuffer>(stored.size());
    read_verified(stored, buffer->bytes(), verify);
    return {buffer->pages(), buffer};
}

SharedBytes decrypted_payload(const Source& stored, const ov::EncryptionCallbacks& encryption,
                              const Container* verify) {
    std::string text(stored.size(), '\0');
    read_verified(stored, {reinterpret_cast<std::uint8_t*>(text.data()), text.size()}, verify);
    text = encryption.decrypt(text);
    if (text.empty()) {
        throw Error("The blob was not decrypted.", "the decrypt callback returned nothing.", "check its key.");
    }
    return PageBuffer::padded_copy(as_bytes(text));
}

/// For a blob without our block, whose ports only the driver knows.
ModelSummary summary_of(const GraphArguments& arguments, std::int64_t batch) {
    const auto ports_of = [&](const std::vector<DataArgument>& side) {
        std::vector<Port> ports;
        for (const DataArgument& argument : side) {
            Port& port = ports.emplace_back(argument.port);
            if (batch != 0 && !port.shape.empty()) {
                port.shape[0] = batch == kDynamicBatch ? Dimension{} : Dimension{batch, batch};
            }
        }
        return ports;
    };
    return {.name = "imported", .inputs = ports_of(arguments.inputs), .outputs = ports_of(arguments.outputs)};
}

template <class Read>
auto as_unusable_blob(Read read) {
    try {
        return read();
    } catch (const Error& error) {
        throw unusable_blob(error);
    }
}

}  // namespace

ModelParcel import_blob(const Source& blob, std::shared_ptr<const void> owner, Settings settings,
                        const Settings* compile_settings) {
    const Config& config = settings.config;
    const Device& device = settings.backend->device(config);
    Container container = as_unusable_blob([&] { return container_of(blob, config); });
    if (compile_settings != nullptr) {
        require_fresh_entry(container, *compile_settings);
    }
    const ov::EncryptionCallbacks* encryption = encryption_of(config);
    if (container.metadata.encrypted && (encryption == nullptr || !encryption->decrypt)) {
        throw Error("The blob is encrypted.", "no decrypt callback was given.", "pass CACHE_ENCRYPTION_CALLBACKS.");
    }
    const Container* verify =
        container.provenance && config.get<bool>(Key("OPENNPU_VERIFY_BLOB")) ? &container : nullptr;
    SharedBytes payload = as_unusable_blob([&] {
        const Source stored = blob.slice(0, container.payload_size);
        return container.metadata.encrypted ? decrypted_payload(stored, *encryption, verify)
                                            : plain_payload(stored, std::move(owner), device, verify);
    });

    ModelParcel parcel{.settings = std::move(settings), .metadata = std::move(container.metadata)};
    parcel.artifact = parse_payload(parcel.settings.backend->context(), std::move(payload), parcel.metadata.descriptor);
    parcel.provenance =
        container.provenance
            ? std::move(*container.provenance)
            : Provenance{.model = summary_of(parcel.artifact.graph->arguments(), parcel.metadata.batch)};
    parcel.ports =
        model_with_ports(parcel.provenance.model, parcel.metadata.input_layouts, parcel.metadata.output_layouts);
    return parcel;
}

}  // namespace opennpu
