#include "tools/user_files/npy.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/files.hpp"
#include "tools/accuracy/tensor_values.hpp"
#include "tools/user_files/npy_header.hpp"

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

ov::Tensor parse_npy(const Source& file) {
    const NpyHeader header = NpyHeader::read(file);
    const auto* type = std::ranges::find(kNpyTypes, header.type, &NpyType::first);
    if (type == kNpyTypes.end()) {
        throw Error(fmt::format("it holds {}, and not little-endian numbers.", quote(header.type)));
    }
    header.require_data(file, ov::element::Type(type->second).size());
    ov::Tensor tensor(type->second, header.shape);
    file.read_into(header.data_offset, {static_cast<std::uint8_t*>(tensor.data()), tensor.get_byte_size()});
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
    out << NpyHeader{std::string(type->first), tensor.get_shape()}.text()
        << std::string_view(static_cast<const char*>(tensor.data()), tensor.get_byte_size());
}

}  // namespace opennpu
