#include "formats/identity.hpp"

#include <fmt/core.h>

namespace opennpu {

void ModelIdentity::describe(FieldCodec fields) {
    constexpr std::size_t kMostRecordedWeights = std::size_t{1} << 19U;
    fields.number<std::uint64_t>(fingerprint, "fingerprint");
    fields.number<std::uint64_t>(inputs_checksum, "checksum of the inputs");
    fields.list(weights.ranges, kMostRecordedWeights, "number of weights", [&](auto& range) {
        fields.number<std::uint64_t>(range.offset, "offset of a weight");
        fields.number<std::uint64_t>(range.size, "size of a weight");
    });
    fields.number<std::uint64_t>(weights.checksum, "checksum of the weights");
    fields.list(weights.unplaced, kMostRecordedWeights, "number of constants",
                [&](std::uint64_t& constant) { fields.number<std::uint64_t>(constant, "checksum of a constant"); });
    fields.bounded<std::uint8_t>(source.kind, 2, "kind of source");
    fields.list(source.files, kMostRecordedWeights, "number of files",
                [&](std::string& file) { fields.text(file, "name of a file"); });
    fields.number<std::uint64_t>(source.stamp, "stamp of the files");
    fields.number<std::uint64_t>(source.checksum, "checksum of the files");
}

std::string fingerprint_text(std::uint64_t fingerprint) {
    return fingerprint != 0 ? fmt::format("{:016x}", fingerprint) : "";
}

}  // namespace opennpu
