#include "family/plugin/export.hpp"

#include <fmt/format.h>

#include "core/base/checksum.hpp"
#include "core/base/error.hpp"
#include "core/base/page_buffer.hpp"
#include "family/config/option_table.hpp"
#include "family/model/openvino_library.hpp"

namespace opennpu {

const ov::EncryptionCallbacks* encryption_of(const Config& config) {
    const Setting* setting = config.find(Key("CACHE_ENCRYPTION_CALLBACKS"));
    return setting != nullptr ? &setting->value.as<ov::EncryptionCallbacks>() : nullptr;
}

void export_blob(std::ostream& stream, Bytes payload, Container container, const Config& config) {
    std::string padding(round_up(payload.size(), kPageSize) - payload.size(), '\0');
    std::string ciphertext;
    const ov::EncryptionCallbacks* encryption = encryption_of(config);
    container.metadata.encrypted = encryption != nullptr && encryption->encrypt;
    if (container.metadata.encrypted) {
        std::string plain;
        plain.reserve(payload.size() + padding.size());
        ciphertext = encryption->encrypt(plain.append(as_text(payload)).append(std::exchange(padding, "")));
        payload = as_bytes(ciphertext);
        if (payload.empty()) {
            throw Error("The model was not exported.", "the encrypt callback returned nothing.",
                        "have it return the ciphertext.");
        }
    }
    // The trailer comes first, so that a model which the format cannot hold writes nothing.
    std::string trailer;
    if (!config.get<bool>(Key("NPU_EXPORT_RAW_BLOB"))) {
        RunningChecksum sum;
        sum.add(payload);
        sum.add(as_bytes(padding));
        container.payload_size = payload.size() + padding.size();
        container.metadata.version = kWrittenMetadata;
        container.metadata.openvino = openvino_version();
        container.provenance->version = Provenance::kVersion;
        container.provenance->payload_checksum = sum.value();
        container.provenance->writer = fmt::format("OpenNPU {}", opennpu_version());
        trailer = container.trailer();
    }
    for (const std::string_view part : {as_text(payload), std::string_view(padding), std::string_view(trailer)}) {
        stream.write(part.data(), static_cast<std::streamsize>(part.size()));
    }
    if (!stream.flush()) {
        throw Error("The model was not exported whole.", "the stream failed.",
                    "check that the file is open and that its disk has room.");
    }
}

}  // namespace opennpu
