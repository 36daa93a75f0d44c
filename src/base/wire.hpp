// Turns values into bytes and back, for messages between two binaries of the same build. The encoding has no version,
// so it must never be stored.
#pragma once

#include <optional>
#include <tuple>

#include "base/field_codec.hpp"

namespace opennpu::wire {

/// Reads or writes a value. A struct names its members with `auto fields() { return std::tie(...); }`, unless it has a
/// `describe` of its own or can be copied as bytes.
template <class T>
void describe(FieldCodec codec, T& value) {
    if constexpr (requires { value.fields(); }) {
        std::apply([&](auto&... field) { (wire::describe(codec, field), ...); }, value.fields());
    } else if constexpr (requires { value.describe(codec); }) {
        value.describe(codec);
    } else if constexpr (std::is_trivially_copyable_v<T>) {
        codec.object(value, "value");
    } else if constexpr (std::is_convertible_v<T, std::string>) {
        std::string text = value;
        codec.text(text, "text");
        if (codec.is_reading()) {
            value = std::move(text);
        }
    } else if constexpr (std::same_as<T, std::optional<typename T::value_type>>) {
        bool has_value = value.has_value();
        codec.bounded<std::uint8_t>(has_value, 1, "number of values");
        if (has_value) {
            wire::describe(codec, value ? *value : value.emplace());
        }
    } else {
        codec.list(value, UINT32_MAX, "length of a list", [&](auto& item) { wire::describe(codec, item); });
    }
}

template <class T>
std::string pack(const T& value) {
    ByteWriter writer;
    wire::describe(FieldCodec(writer), const_cast<T&>(value));  // Writing changes nothing.
    return writer.data();
}

/// Throws `Error` if the bytes end early.
template <class T>
T unpack(std::string_view bytes) {
    ByteReader reader(as_bytes(bytes), "A message between OpenNPU's parts");
    T value{};
    wire::describe(FieldCodec(reader), value);
    return value;
}

}  // namespace opennpu::wire
