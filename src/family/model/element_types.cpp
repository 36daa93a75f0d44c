#include "family/model/element_types.hpp"

#include <algorithm>
#include <array>

#include "core/base/text.hpp"

namespace opennpu {
namespace {

using Type = ov::element::Type_t;

constexpr std::array<ElementType, 22> kElementTypes{{
    {Type::f32, 0x1, "FP32"},
    {Type::f16, 0x2, "FP16"},
    {Type::u16, 0x3, "U16"},
    {Type::u8, 0x4, "U8"},
    {Type::i32, 0x5, "I32"},
    {Type::i16, 0x6, "I16"},
    {Type::i8, 0x7, "I8"},
    {Type::u1, 0x8, "BIN"},
    {Type::bf16, 0x9, "BF16"},
    {Type::u32, 0xa, "U32"},
    {Type::u4, 0xb, "U4"},
    {Type::i4, 0xc, "I4"},
    {Type::boolean, 0xe, "BOOL"},
    {Type::f64, 0xf, "FP64"},
    {Type::u64, 0x10, "U64"},
    {Type::i64, 0x11, "I64"},
    {Type::nf4, 0x12, "NF4"},
    {Type::f8e4m3, 0x13, "FP8_E4M3"},
    {Type::f8e5m2, 0x14, "FP8_E5M2"},
    {Type::f8e8m0, 0x15, "FP8_E8M0"},
    {Type::u2, 0x16, "U2"},
    {Type::f4e2m1, 0x18, "FP4_E2M1"},
}};

template <class Test>
const ElementType* first_element_type(Test test) {
    const auto* found = std::find_if(kElementTypes.begin(), kElementTypes.end(), test);
    return found == kElementTypes.end() ? nullptr : found;
}

}  // namespace

const ElementType* find_element_type(ov::element::Type type) {
    return first_element_type([&](const ElementType& row) { return row.type == type; });
}

const ElementType* find_element_type(std::uint32_t code) {
    return first_element_type([&](const ElementType& row) { return row.code == code; });
}

const ElementType* find_element_type(std::string_view name) {
    return first_element_type([&](const ElementType& row) {
        return equal_ignoring_case(name, row.flag) ||
               equal_ignoring_case(name, ov::element::Type(row.type).get_type_name());
    });
}

}  // namespace opennpu
