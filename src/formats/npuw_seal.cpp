#include "formats/npuw_seal.hpp"

#include <fmt/core.h>

#include "base/checksum.hpp"
#include "base/error.hpp"
#include "formats/container.hpp"
#include "formats/foreign_bundle.hpp"

namespace opennpu {
namespace {

constexpr std::string_view kSealSubject = "The NPUW blob";
// A seal ends with the size of its fields, their checksum and its magic.
constexpr std::size_t kSealEndSize = sizeof(std::uint32_t) + sizeof(std::uint64_t) + kSealMagic.size();

/// Each part says whether its blob was sealed, so a blob that has lost its end does not pass for an unsealed one.
bool was_sealed(const Source& blob) {
    try {
        const std::optional<Source> part = first_member_of(blob);
        const auto origin = part ? Container::read(*part).provenance : std::nullopt;
        return origin && origin->part_of == Provenance::PartOf::SealedNpuwBlob;
    } catch (const Error&) {  // What looked like a part is none, as in NPUW's own ciphertext. NPUW judges such a blob.
        return false;
    }
}

}  // namespace

std::optional<NpuwSeal> NpuwSeal::read(const Source& blob) {
    if (blob.size() < kSealEndSize || !blob.ends_with(kSealMagic)) {
        if (was_sealed(blob)) {
            refuse_as_damaged(kSealSubject, "it does not end with its seal: it was cut short, or added to.");
        }
        return std::nullopt;
    }
    const std::uint64_t end = blob.size() - kSealEndSize;
    const std::string end_bytes = blob.read(end, kSealEndSize);
    ByteReader end_reader(as_bytes(end_bytes), kSealSubject);
    const std::size_t size = end_reader.count(std::min(end, kLongestTrailer), "size of the seal");
    const std::string stored = blob.read(end - size, size);
    if (end_reader.number<std::uint64_t>("checksum") != checksum(as_bytes(stored))) {
        end_reader.refuse("the checksum of its seal does not match.");
    }

    ByteReader fields(as_bytes(stored), kSealSubject);
    if (const auto version = fields.number<std::uint32_t>("version"); version == 0 || version > kVersion) {
        throw Error(ErrorKind::UnsupportedFormat, "The NPUW blob's format is not supported.",
                    fmt::format("its seal has version {}, and this OpenNPU reads up to {}.", version, kVersion),
                    "update OpenNPU.");
    }
    NpuwSeal seal{.body_size = end - size};
    seal.body_checksum = fields.number<std::uint64_t>("checksum of the body");
    seal.encrypted = fields.count<std::uint8_t>(1, "encryption flag") == 1;
    seal.identity.describe(FieldCodec(fields));
    return seal;
}

std::string NpuwSeal::bytes() const {
    ByteWriter writer;
    writer.number<std::uint32_t>(kVersion);
    writer.number<std::uint64_t>(body_checksum);
    writer.number<std::uint8_t>(encrypted ? 1 : 0);
    ModelIdentity(identity).describe(FieldCodec(writer));
    const std::uint64_t sum = checksum(as_bytes(writer.data()));
    writer.count(writer.data().size(), kLongestTrailer);
    writer.number<std::uint64_t>(sum);
    writer.raw(kSealMagic);
    return writer.data();
}

void NpuwSeal::verify(const Source& blob) const { require_checksum(body_checksum, body_in(blob).checksum()); }

}  // namespace opennpu
