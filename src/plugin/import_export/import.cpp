#include "plugin/import_export/import.hpp"

#include <fmt/core.h>

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "formats/payload.hpp"
#include "openvino/model/ports.hpp"
#include "os/page_buffer.hpp"
#include "plugin/cache/cache_key.hpp"
#include "plugin/cache/cached_source.hpp"
#include "plugin/cache/kept_entry.hpp"
#include "plugin/import_export/export.hpp"
#include "plugin/properties/option_table.hpp"

namespace opennpu {
namespace {

/// Reads the blob's trailer. A raw blob has none, and counts as encrypted if there is a decrypt callback.
Container container_of(const ImportJob& job) {
    const Config& config = job.settings.config;
    if (job.payload_checksum ||
        (!config.get<bool>(Key("NPU_IMPORT_RAW_BLOB")) && !config.get<bool>(Key("NPU_DISABLE_VERSION_CHECK")))) {
        Container container = Container::read(job.blob);
        container.metadata.require_runnable();
        return container;
    }
    if (job.blob.size() == 0) {
        throw Error("This is not an NPU payload.", "it is empty.", "export the model again.");
    }
    return {.payload_size = job.blob.size(), .metadata = {.encrypted = encryption_of(config).decrypt != nullptr}};
}

void require_decryption(const Config& config) {
    if (!encryption_of(config).decrypt) {
        throw Error("The blob is encrypted.", "no decrypt callback was given.", "pass CACHE_ENCRYPTION_CALLBACKS.");
    }
}

using ExpectedChecksum = std::optional<std::uint64_t>;

void read_verified(const Source& stored, MutableBytes destination, ExpectedChecksum expected) {
    if (expected) {
        require_checksum(*expected, stored.copy_with_checksum(destination, /*is_slow_to_read=*/false));
    } else {
        stored.read_into(0, destination);
    }
}

SharedBytes plain_payload(const Source& stored, const std::shared_ptr<const void>& owner, Context& context,
                          ExpectedChecksum expected) {
    if (const auto view = stored.view(); view && is_used_in_place(context, *view)) {
        if (expected) {
            require_checksum(*expected, checksum(*view));
        }
        return {*view, owner};
    }
    const auto buffer = std::make_shared<PageBuffer>(stored.size());
    read_verified(stored, buffer->bytes(), expected);
    return {buffer->pages(), buffer};
}

SharedBytes decrypted_payload(const Source& stored, const Config& config, ExpectedChecksum expected) {
    std::string text(stored.size(), '\0');
    read_verified(stored, {reinterpret_cast<std::uint8_t*>(text.data()), text.size()}, expected);
    text = decrypted(text, config);
    return PageBuffer::padded_copy(as_bytes(text));
}

/// Takes a payload apart: any steps of a split, the main graph, and the init graphs that follow it. Only the sizes of
/// the init graphs are stored, so they are cut off from the end.
Artifact graphs_in(SharedBytes payload, const Container& container) {
    const std::vector<std::uint64_t>& sizes = container.metadata.init_sizes;
    if (!sizes.empty() && !container.metadata.encrypted) {
        payload.bytes = payload.bytes.first(container.payload_size);
    }
    Artifact main{.descriptor = container.metadata.descriptor, .inits = std::vector<Artifact>(sizes.size())};
    if (const std::uint64_t size = SplitSteps::size_in(Source(payload.bytes)); size != 0) {
        main.steps = std::make_shared<const SplitSteps>(SplitSteps::read(payload.bytes));
        payload.bytes = payload.bytes.subspan(size);
    }
    for (std::size_t index = sizes.size(); index-- > 0;) {
        if (sizes[index] == 0 || sizes[index] >= payload.bytes.size()) {
            throw Error("The blob is damaged.",
                        fmt::format("its init graph {} has {} bytes, where {} are left.", index, sizes[index],
                                    payload.bytes.size()),
                        "copy the file again, or compile the model again.");
        }
        main.inits[index].payload = {payload.bytes.last(sizes[index]), payload.owner};
        payload.bytes = payload.bytes.first(payload.bytes.size() - sizes[index]);
    }
    main.payload = std::move(payload);
    return main;
}

/// Verifies and decrypts a blob's payload, and splits it into graphs. `owner` is that of `ImportJob`.
Artifact payloads_in(const Source& blob, const std::shared_ptr<const void>& owner, const Container& container,
                     Context& context, const Config& config, ExpectedChecksum expected) {
    const Source stored = blob.slice(0, container.payload_size);
    return graphs_in(container.metadata.encrypted ? decrypted_payload(stored, config, expected)
                                                  : plain_payload(stored, owner, context, expected),
                     container);
}

std::shared_ptr<KeptEntry> file_of_entry(const ImportJob& job, const Container& container) {
    return KeptEntry::find(job.settings.config.get<std::string>(Key("CACHE_DIR")), job.blob,
                           job.blob.size() - container.payload_size);
}

/// As `payloads_in`. OpenVINO's stream serves one thread at a time, so a large cache entry is read from its own file.
Artifact payloads_of(const ImportJob& job, const Container& container, Context& context, ExpectedChecksum expected) {
    constexpr std::uint64_t kWorthThreads = std::uint64_t{8} << 20U;
    const bool is_large_entry =
        job.compile_settings && expected && !container.metadata.encrypted && container.payload_size >= kWorthThreads;
    if (const auto entry = is_large_entry ? file_of_entry(job, container) : nullptr) {
        const auto buffer = std::make_shared<PageBuffer>(container.payload_size);
        require_checksum(*expected, entry->read_side_by_side(buffer->bytes()));
        return graphs_in({buffer->pages(), buffer}, container);
    }
    return payloads_in(job.blob, job.owner, container, context, job.settings.config, expected);
}

/// Gives `ModelParcel::read_payloads_again` for a payload that the driver has copied, so that the weights are not held
/// twice. An application that called compile_model cannot know of a cache hit, so that model must stay exportable: it
/// is read from its entry again, or else kept. Neither HETERO nor NPUW tells a part whether it comes from a cache.
std::function<Artifact()> reader_for_export(const ImportJob& job, const Container& container,
                                            const std::shared_ptr<Context>& context) {
    const Config& config = job.settings.config;
    const auto refusal = [](const std::string& why) {
        return Error("The model cannot be exported.", "its payload was freed once the driver had copied it" + why,
                     "set OPENNPU_KEEP_PAYLOAD=YES.");
    };
    if (config.get<bool>(Key("OPENNPU_KEEP_PAYLOAD")) ||
        (container.provenance && container.provenance->part_of != Provenance::PartOf::Nothing)) {
        return nullptr;
    }
    if (!job.compile_settings) {
        return [refusal]() -> Artifact { throw refusal("."); };
    }
    const auto entry = file_of_entry(job, container);
    if (!entry) {
        return nullptr;
    }
    return [=, layout = Container{container.payload_size, container.metadata},
            expected = container.provenance->payload_checksum] {
        try {
            return entry->with_blob(
                [&](const Source& blob) { return payloads_in(blob, nullptr, layout, *context, config, expected); });
        } catch (const Error& error) {
            throw refusal(", and its cache entry has changed since. " + error.reason());
        }
    };
}

/// Loads and checks the weights of a weightless blob. Returns null for a blob that holds its weights.
std::shared_ptr<InitGraphs> inits_of(ModelParcel& parcel, const ImportJob& job) {
    if (parcel.artifact.inits.empty() && parcel.artifact.graph->arguments().weights_in.empty()) {
        return nullptr;
    }
    const GivenWeights weights = parcel.artifact.inits.empty() ? GivenWeights() : job.open_weights();
    auto inits = std::make_shared<InitGraphs>(parcel.artifact, weights.find);
    weights.require_same_as(parcel.provenance.identity.weights);
    // A checksum is 0 if the blob records none, or if the init graphs read no weights.
    if (const std::uint64_t expected = parcel.provenance.weights_checksum;
        expected != 0 && inits->checksum() != 0 && expected != inits->checksum()) {
        throw wrong_weights(fmt::format("what it reads of them has the checksum {:016x}, and had {:016x}.",
                                        inits->checksum(), expected));
    }
    return inits;
}

/// Like `parse_graphs`, but if the driver refuses a payload of no known kind, the error blames the decryption key.
Artifact parse_decrypted(const std::shared_ptr<Context>& context, Artifact payloads) {
    const bool is_known = payload_kind(Source(payloads.payload.bytes)) != PayloadKind::Unknown;
    try {
        return parse_graphs(context, std::move(payloads));
    } catch (const Error& error) {
        if (is_known || dynamic_cast<const DriverError*>(&error) != nullptr) {
            throw;
        }
        throw unusable_blob(Error("The blob was not decrypted.",
                                  "what the decrypt callback returned is no NPU payload.",
                                  "use the key and the cipher that it was exported with."));
    }
}

}  // namespace

std::string decrypted(const std::string& ciphertext, const Config& config) {
    require_decryption(config);
    std::string text = encryption_of(config).decrypt(ciphertext);
    return !text.empty()
               ? std::move(text)
               : throw Error("The blob was not decrypted.", "the decrypt callback returned nothing.", "check its key.");
}

ModelParcel import_blob(const ImportJob& job) {
    const Config& config = job.settings.config;
    static_cast<void>(job.settings.backend->device(config));  // Throws if there is no such device.
    const std::shared_ptr<Context> context = job.settings.backend->context();
    Container container = as_unusable_blob([&] { return container_of(job); });
    const Log log = config.log();
    log.debug(fmt::format("import: {} of {}, written by {}", job.compile_settings ? "a cache entry" : "a blob",
                          human_size(job.blob.size()),
                          container.provenance ? container.provenance->writer : "another plugin"));
    if (job.compile_settings) {
        require_fresh_entry(container, *job.compile_settings);
        require_same_source(container.provenance->identity, job.wanted_model, config);
    }
    // HETERO does not tell a part whether it comes from a cache, so every part is held to an entry's rule on
    // encryption.
    if (container.provenance && container.provenance->part_of == Provenance::PartOf::HeteroModel) {
        require_wanted_encryption(container.metadata.encrypted, config);
    }
    if (container.metadata.encrypted) {
        require_decryption(config);
    }
    ExpectedChecksum expected;
    if (config.get<bool>(Key("OPENNPU_VERIFY_BLOB"))) {
        expected = container.provenance ? container.provenance->payload_checksum : job.payload_checksum;
    }
    Artifact payloads = as_unusable_blob([&] { return payloads_of(job, container, *context, expected); });
    log.debug(fmt::format("import: the payload is {}{}", container.metadata.encrypted ? "decrypted" : "read",
                          expected ? ", and its checksum matches" : ", and not verified"));

    ModelParcel parcel{.settings = job.settings, .metadata = container.metadata};
    const auto steps = payloads.steps;
    if (steps && !container.provenance) {
        throw unusable_blob(Error("The blob cannot be imported without its metadata.",
                                  "it is split, and only its metadata has the model's own ports.",
                                  "leave out NPU_IMPORT_RAW_BLOB and NPU_DISABLE_VERSION_CHECK."));
    }
    parcel.artifact = (parcel.metadata.encrypted ? parse_decrypted : parse_graphs)(context, std::move(payloads));
    parcel.artifact.steps = steps;
    log.debug("import: the driver has taken the payload, which needs " + parcel.artifact.descriptor);
    if (parcel.artifact.graph->copies_payload()) {
        parcel.read_payloads_again = reader_for_export(job, container, context);
    }
    parcel.provenance =
        container.provenance
            ? std::move(*container.provenance)
            : Provenance{.model = summary_of(parcel.artifact.graph->arguments(), parcel.metadata.batch)};
    parcel.ports =
        model_with_ports(parcel.provenance.model, parcel.metadata.input_layouts, parcel.metadata.output_layouts);
    parcel.inits = inits_of(parcel, job);
    if (parcel.read_payloads_again) {
        parcel.artifact.inits.clear();  // Their payloads share the main one's memory, and would keep it.
    }
    return parcel;
}

}  // namespace opennpu
