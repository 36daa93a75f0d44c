#include "base/bytes.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace opennpu {

Bytes ByteReader::bytes(std::uint64_t count, std::string_view field) {
    if (count > rest_.size()) {
        refuse(fmt::format("the {} needs {} bytes, and {} are left.", field, count, rest_.size()));
    }
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
}

std::size_t ByteReader::within(std::uint64_t value, std::uint64_t limit, std::string_view field) const {
    if (value > limit) {
        refuse(fmt::format("the {} is {}, and the limit is {}.", field, value, limit));
    }
    return value;
}

void refuse_as_damaged(std::string_view subject, const std::string& detail) {
    throw Error(fmt::format("{} is damaged.", subject), detail, "copy the file again, or compile the model again.");
}

void ByteWriter::require_fit(std::uint64_t value, std::uint64_t limit, std::string_view field) {
    if (value > limit) {
        throw Error("A name or a list of the model cannot be stored.",
                    fmt::format("the {} is {}, and the format holds {}.", field, value, limit), "shorten it.");
    }
}

}  // namespace opennpu
