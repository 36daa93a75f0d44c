// Turns values into bytes and back, for messages between two binaries of the same build. The encoding has no version,
// so it must never be stored.
#pragma once

#include <filesystem>
#include <optional>
#include <tuple>

#include "base/bytes.hpp"

namespace opennpu::wire {

/// A struct that names its members: `auto fields() { return std::tie(...); }`.
template <class T>
concept HasFields = requires(T value) {
    value.fields();
};

/// A type that encodes itself, with `write(ByteWriter&)` and a static `read(ByteReader&)`.
template <class T>
concept HasOwnFormat = requires(ByteReader reader) {
    T::read(reader);
};

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

template <class T>
void put(ByteWriter& writer, const T& value) {
    if constexpr (HasFields<T>) {
        std::apply([&](const auto&... field) { (put(writer, field), ...); }, const_cast<T&>(value).fields());
    } else if constexpr (HasOwnFormat<T>) {
        value.write(writer);
    } else if constexpr (std::is_trivially_copyable_v<T>) {
        writer.raw({reinterpret_cast<const char*>(&value), sizeof(T)});
    } else if constexpr (std::is_convertible_v<T, std::string>) {
        writer.text(std::string(value));
    } else if constexpr (Optional<T>) {
        put(writer, value ? std::vector{*value} : std::vector<typename T::value_type>());
    } else {
        writer.count(value.size());
        for (const auto& item : value) {
            put(writer, item);
        }
    }
}

template <class T>
void take(ByteReader& reader, T& value) {
    if constexpr (HasFields<T>) {
        std::apply([&](auto&... field) { (take(reader, field), ...); }, value.fields());
    } else if constexpr (HasOwnFormat<T>) {
        value = T::read(reader);
    } else if constexpr (std::is_trivially_copyable_v<T>) {
        std::memcpy(static_cast<void*>(&value), reader.bytes(sizeof(T), "value").data(), sizeof(T));
    } else if constexpr (std::is_convertible_v<T, std::string>) {
        value = reader.text("text");
    } else if constexpr (Optional<T>) {
        if (reader.count(1, "number of values") == 1) {
            take(reader, value.emplace());
        }
    } else {
        for (auto left = reader.count(reader.remaining(), "length of a list"); left > 0; --left) {
            take(reader, value.emplace_back());
        }
    }
}

template <class T>
std::string pack(const T& value) {
    ByteWriter writer;
    put(writer, value);
    return writer.data();
}

/// Throws `Error` if the bytes end early.
template <class T>
T unpack(std::string_view bytes) {
    ByteReader reader(as_bytes(bytes), "A message between OpenNPU's parts");
    T value{};
    take(reader, value);
    return value;
}

}  // namespace opennpu::wire
