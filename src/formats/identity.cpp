#include "formats/identity.hpp"

#include <fmt/core.h>

namespace opennpu {
namespace {

constexpr std::size_t kMostRecordedWeights = std::size_t{1} << 19U;

}  // namespace

ModelIdentity ModelIdentity::read(ByteReader& reader) {
    ModelIdentity identity{reader.number<std::uint64_t>("fingerprint")};
    identity.inputs_checksum = reader.number<std::uint64_t>("checksum of the inputs");
    for (auto left = reader.count(kMostRecordedWeights, "number of weights"); left > 0; --left) {
        const auto offset = reader.number<std::uint64_t>("offset of a weight");
        identity.weights.ranges.push_back({offset, reader.number<std::uint64_t>("size of a weight")});
    }
    identity.weights.checksum = reader.number<std::uint64_t>("checksum of the weights");
    for (auto left = reader.count(kMostRecordedWeights, "number of constants"); left > 0; --left) {
        identity.weights.unplaced.push_back(reader.number<std::uint64_t>("checksum of a constant"));
    }
    identity.source.kind = static_cast<SourceRecord::Kind>(reader.count<std::uint8_t>(2, "kind of source"));
    for (auto left = reader.count(kMostRecordedWeights, "number of files"); left > 0; --left) {
        identity.source.files.push_back(reader.text("name of a file"));
    }
    identity.source.stamp = reader.number<std::uint64_t>("stamp of the files");
    identity.source.checksum = reader.number<std::uint64_t>("checksum of the files");
    return identity;
}

void ModelIdentity::write(ByteWriter& writer) const {
    writer.number<std::uint64_t>(fingerprint);
    writer.number<std::uint64_t>(inputs_checksum);
    writer.count(weights.ranges.size(), kMostRecordedWeights);
    for (const WeightsRecord::Range& range : weights.ranges) {
        writer.number<std::uint64_t>(range.offset);
        writer.number<std::uint64_t>(range.size);
    }
    writer.number<std::uint64_t>(weights.checksum);
    writer.count(weights.unplaced.size(), kMostRecordedWeights);
    for (const std::uint64_t constant : weights.unplaced) {
        writer.number<std::uint64_t>(constant);
    }
    writer.number<std::uint8_t>(static_cast<std::uint8_t>(source.kind));
    writer.count(source.files.size(), kMostRecordedWeights);
    for (const std::string& file : source.files) {
        writer.text(file);
    }
    writer.number<std::uint64_t>(source.stamp);
    writer.number<std::uint64_t>(source.checksum);
}

std::string fingerprint_text(std::uint64_t fingerprint) {
    return fingerprint != 0 ? fmt::format("{:016x}", fingerprint) : "";
}

}  // namespace opennpu
