#include "tools/user_files/npy.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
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

/// Copies the elements into C order, and into the host's byte order.
void copy_elements(Bytes stored, bool is_fortran, bool is_big_endian, ov::Tensor& tensor) {
    const ov::Shape& shape = tensor.get_shape();
    const std::size_t size = tensor.get_element_type().size();
    auto* const elements = static_cast<std::uint8_t*>(tensor.data());
    if (!is_fortran) {
        std::ranges::copy(stored, elements);
    }
    const auto strides = ov::row_major_strides(shape);
    for (std::size_t from = 0; is_fortran && from < stored.size() / size; ++from) {
        std::size_t to = 0;
        for (std::size_t axis = 0, rest = from; axis < shape.size(); rest /= shape[axis++]) {
            to += rest % shape[axis] * strides[axis];
        }
        std::copy_n(&stored[from * size], size, elements + to * size);
    }
    for (std::size_t offset = 0; is_big_endian && offset < stored.size(); offset += size) {
        std::reverse(elements + offset, elements + offset + size);
    }
}

}  // namespace

ov::Tensor parse_npy(Bytes file) {
    constexpr std::size_t kLengthOffset = 8;
    constexpr std::size_t kLongestHeader = 65536;
    constexpr std::size_t kMostAxes = 64;
    if (!as_text(file).starts_with(kNpyMagic) || file.size() < kLengthOffset + sizeof(std::uint32_t)) {
        throw Error("it is in no format that is known here.");
    }
    const std::size_t length_size = file[kNpyMagic.size()] == 1 ? 2 : 4;
    std::size_t length = 0;
    std::memcpy(&length, &file[kLengthOffset], length_size);
    const std::uint64_t data_offset = kLengthOffset + length_size + length;
    if (length > kLongestHeader || data_offset > file.size()) {
        throw Error("its header is cut short, or too long.");
    }
    const std::string_view header = as_text(file).substr(kLengthOffset + length_size, length);
    if (header.find("'descr': [") != std::string_view::npos) {
        throw Error("it holds records with named fields, and not plain numbers.", {}, "save one of its fields.");
    }
    const std::string_view name = header_field(header, "descr", '\'', '\'');
    // The first letter is the byte order.
    const auto* type = std::ranges::find_if(
        kNpyTypes, [&](const NpyType& each) { return name.size() == 3 && name.ends_with(each.first.substr(1)); });
    if (type == kNpyTypes.end()) {
        throw Error(fmt::format("it holds {}, and not real numbers of at most 64 bits.", quote(name)));
    }
    ov::Shape shape;
    // An extent of 0 counts as 1 in this product, because the strides of an empty array must not overflow either.
    std::uint64_t size = ov::element::Type(type->second).size();
    for (const std::string_view piece : split(header_field(header, "shape", '(', ')'), ',')) {
        const auto extent = parse_integer<std::size_t>(trim(piece));
        if (extent && shape.size() < kMostAxes &&
            !__builtin_mul_overflow(size, std::max<std::size_t>(*extent, 1), &size)) {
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
    copy_elements(file.subspan(data_offset), header_field(header, "fortran_order", ':', ',') == "True",
                  name.starts_with('>'), tensor);
    return tensor;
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
