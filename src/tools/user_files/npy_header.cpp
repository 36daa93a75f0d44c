#include "tools/user_files/npy_header.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace opennpu {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// The text between `open` and `close` that follows a key of the header's dictionary.
std::string_view header_field(std::string_view header, std::string_view key, char open, char close) {
    const std::size_t at = header.find(fmt::format("'{}':", key));
    const std::size_t start = at == std::string_view::npos ? at : header.find(open, at + key.size() + 2);
    const std::size_t end = start == std::string_view::npos ? start : header.find(close, start + 1);
    if (end == std::string_view::npos) {
        throw Error(fmt::format("its header has no {}.", key));
    }
    return trim(header.substr(start + 1, end - start - 1));
}

}  // namespace

NpyHeader NpyHeader::read(const Source& file) {
    constexpr std::size_t kLengthOffset = 8;
    constexpr std::size_t kLongestHeader = 65536;
    if (!file.starts_with(kNpyMagic) || file.size() < kLengthOffset + sizeof(std::uint32_t)) {
        throw Error("it is not a .npy file.");
    }
    const std::string start = file.read(kNpyMagic.size(), 6);
    const std::size_t length_size = start[0] == 1 ? 2 : 4;
    std::size_t length = 0;
    std::memcpy(&length, &start[2], length_size);
    const std::uint64_t data_offset = kLengthOffset + length_size + length;
    if (length > kLongestHeader || data_offset > file.size()) {
        throw Error("its header is cut short, or too long.");
    }
    const std::string header = file.read(kLengthOffset + length_size, length);
    NpyHeader parsed{std::string(header_field(header, "descr", '\'', '\'')), {}, data_offset};
    if (header_field(header, "fortran_order", ':', ',') != "False") {
        throw Error("it is in Fortran order, and not in C order.");
    }
    for (const std::string_view piece : split(header_field(header, "shape", '(', ')'), ',')) {
        if (const auto extent = parse_integer<std::size_t>(trim(piece))) {
            parsed.shape.push_back(*extent);
        } else if (!trim(piece).empty()) {
            throw Error("its shape is not a list of sizes.");
        }
    }
    return parsed;
}

void NpyHeader::require_data(const Source& file, std::size_t element_size) const {
    // An extent of 0 counts as 1 here, because the strides of an empty array must not overflow either.
    std::uint64_t size = element_size;
    for (const std::size_t extent : shape) {
        if (__builtin_mul_overflow(size, std::max<std::size_t>(extent, 1), &size)) {
            throw Error("its shape is not a list of sizes.");
        }
    }
    size = std::ranges::count(shape, 0) == 0 ? size : 0;
    if (size != file.size() - data_offset) {
        throw Error(fmt::format("its shape needs {} bytes, and it has {}.", size, file.size() - data_offset));
    }
}

std::string NpyHeader::text() const {
    std::string sizes;
    for (const std::size_t size : shape) {
        sizes += fmt::format("{},", size);
    }
    constexpr std::size_t kPreamble = 10;
    std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, sizes);
    header.resize(round_up(kPreamble + header.size() + 1, 64) - kPreamble - 1, ' ');
    ByteWriter writer;
    writer.raw(kNpyMagic);
    writer.number<std::uint16_t>(1);
    writer.text<std::uint16_t>(header + "\n");
    return writer.data();
}

}  // namespace opennpu
