#include "formats/model_parts.hpp"

namespace opennpu {

ModelParts ModelParts::of(Bytes serialized) {
    ByteReader reader(serialized, "The serialized model");
    reader.number<std::uint32_t>("compiler version");
    if (reader.number<std::uint32_t>("number of parts") != kCount) {
        reader.refuse("it is not XML followed by a copy of the weights.");
    }
    const Bytes xml = reader.bytes(reader.number<std::uint64_t>("size of the XML"), "XML");
    return {xml, reader.bytes(reader.number<std::uint64_t>("size of the weights"), "weights")};
}

}  // namespace opennpu
