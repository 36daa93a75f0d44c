#include "formats/element_types.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace opennpu {
namespace {

constexpr std::array<ElementType, 22> kElementTypes{{
    {"f32", 32, 0x1, "FP32"},
    {"f16", 16, 0x2, "FP16"},
    {"u16", 16, 0x3, "U16"},
    {"u8", 8, 0x4, "U8"},
    {"i32", 32, 0x5, "I32"},
    {"i16", 16, 0x6, "I16"},
    {"i8", 8, 0x7, "I8"},
    {"u1", 1, 0x8, "BIN"},
    {"bf16", 16, 0x9, "BF16"},
    {"u32", 32, 0xa, "U32"},
    {"u4", 4, 0xb, "U4"},
    {"i4", 4, 0xc, "I4"},
    {"boolean", 8, 0xe, "BOOL"},
    {"f64", 64, 0xf, "FP64"},
    {"u64", 64, 0x10, "U64"},
    {"i64", 64, 0x11, "I64"},
    {"nf4", 4, 0x12, "NF4"},
    {"f8e4m3", 8, 0x13, "FP8_E4M3"},
    {"f8e5m2", 8, 0x14, "FP8_E5M2"},
    {"f8e8m0", 8, 0x15, "FP8_E8M0"},
    {"u2", 2, 0x16, "U2"},
    {"f4e2m1", 4, 0x18, "FP4_E2M1"},
}};

}  // namespace

const ElementType* find_element_type(std::uint32_t code) {
    const auto* found = std::ranges::find(kElementTypes, code, &ElementType::code);
    return found != kElementTypes.end() ? found : nullptr;
}

const ElementType* find_element_type(std::string_view name) {
    const auto* found = std::ranges::find_if(kElementTypes, [&](const ElementType& row) {
        return equal_ignoring_case(name, row.flag) || equal_ignoring_case(name, row.name);
    });
    return found != kElementTypes.end() ? found : nullptr;
}

}  // namespace opennpu
