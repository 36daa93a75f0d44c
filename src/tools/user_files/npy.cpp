#include "tools/user_files/npy.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/source.hpp"
#include "os/files.hpp"
#include "tools/accuracy/tensor_values.hpp"

namespace opennpu {
namespace {

using Element = ov::element::Type_t;
using NpyType = std::pair<std::string_view, Element>;

constexpr auto kNpyTypes = std::to_array<NpyType>({{"<f2", Element::f16},
                                                   {"<f4", Element::f32},
                                                   {"<f8", Element::f64},
                                                   {"|i1", Element::i8},
                                                   {"<i2", Element::i16},
                                                   {"<i4", Element::i32},
                                                   {"<i8", Element::i64},
                                                   {"|u1", Element::u8},
                                                   {"<u2", Element::u16},
                                                   {"<u4", Element::u32},
                                                   {"<u8", Element::u64},
                                                   {"|b1", Element::boolean}});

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

ov::Tensor parse_npy(const Source& file) {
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
    const std::string_view name = header_field(header, "descr", '\'', '\'');
    const auto* type = std::ranges::find(kNpyTypes, name, &NpyType::first);
    if (type == kNpyTypes.end()) {
        throw Error(fmt::format("it holds {}, and not little-endian numbers.", quote(name)));
    }
    if (header_field(header, "fortran_order", ':', ',') != "False") {
        throw Error("it is in Fortran order, and not in C order.");
    }
    ov::Shape shape;
    // An extent of 0 counts as 1 in this product, because the strides of an empty array must not overflow either.
    std::uint64_t size = ov::element::Type(type->second).size();
    for (const std::string_view piece : split(header_field(header, "shape", '(', ')'), ',')) {
        const auto extent = parse_integer<std::size_t>(trim(piece));
        if (extent && !__builtin_mul_overflow(size, std::max<std::size_t>(*extent, 1), &size)) {
            shape.push_back(*extent);
        } else if (!trim(piece).empty()) {
            throw Error("its shape is not a list of sizes.");
        }
    }
    size = std::ranges::count(shape, 0) == 0 ? size : 0;
    if (size != file.size() - data_offset) {
        throw Error(fmt::format("its shape needs {} bytes, and it has {}.", size, file.size() - data_offset));
    }
    ov::Tensor tensor(type->second, shape);
    file.read_into(data_offset, {static_cast<std::uint8_t*>(tensor.data()), size});
    return tensor;
}

}  // namespace

ov::Tensor read_npy(const std::filesystem::path& path) {
    std::ifstream stream = open_file(path, "The input");
    try {
        return parse_npy(Source(stream));
    } catch (const Error& error) {
        throw Error(fmt::format("The input {} cannot be read.", quote(path.string())), error.reason(),
                    "save it with numpy.save(path, numpy.ascontiguousarray(array)).");
    }
}

void write_npy(std::ostream& out, const ov::Tensor& tensor) {
    const auto* type = std::ranges::find(kNpyTypes, Element(tensor.get_element_type()), &NpyType::second);
    if (type == kNpyTypes.end()) {
        write_npy(out, tensor_of(ov::element::f32, tensor.get_shape(), values_of(tensor)));
        return;
    }
    std::string sizes;
    for (const std::size_t size : tensor.get_shape()) {
        sizes += fmt::format("{},", size);
    }
    constexpr std::size_t kPreamble = 10;
    std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type->first, sizes);
    header.resize(round_up(kPreamble + header.size() + 1, 64) - kPreamble - 1, ' ');
    ByteWriter writer;
    writer.raw(kNpyMagic);
    writer.number<std::uint16_t>(1);
    writer.text<std::uint16_t>(header + "\n");
    out << writer.data() << std::string_view(static_cast<const char*>(tensor.data()), tensor.get_byte_size());
}

}  // namespace opennpu
