// Views of bytes, and the reader and the writer on which our binary formats are built. Numbers are little-endian.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opennpu {

static_assert(std::endian::native == std::endian::little, "Every format here is read in the host's byte order.");

using Bytes = std::span<const std::uint8_t>;
using MutableBytes = std::span<std::uint8_t>;

inline Bytes as_bytes(std::string_view text) {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}
inline std::string_view as_text(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

/// Copies as many whole structures as the bytes hold.
template <class T>
std::vector<T> array_of(Bytes bytes) {
    std::vector<T> items(bytes.size() / sizeof(T));
    std::copy_n(bytes.data(), items.size() * sizeof(T), reinterpret_cast<std::uint8_t*>(items.data()));
    return items;
}

/// Bytes together with whatever keeps them alive.
struct SharedBytes {
    Bytes bytes;
    std::shared_ptr<const void> owner;
};

constexpr std::uint64_t round_up(std::uint64_t number, std::uint64_t multiple) {
    return (number + multiple - 1) / multiple * multiple;
}

/// Throws the `Error` that calls `subject`, such as "The blob", damaged.
[[noreturn]] void refuse_as_damaged(std::string_view subject, const std::string& detail);

/// A cursor over untrusted bytes. It checks each length before anything is allocated, and throws `Error`.
class ByteReader {
public:
    /// `subject` names the data in errors, such as "The blob's metadata". It must outlive the reader.
    ByteReader(Bytes bytes, std::string_view subject) : rest_(bytes), subject_(subject) {}

    Bytes bytes(std::uint64_t count, std::string_view field);

    template <std::integral T>
    T number(std::string_view field) {
        T value{};
        std::memcpy(&value, bytes(sizeof(T), field).data(), sizeof(T));
        return value;
    }

    /// Reads a count of items, and refuses one above `limit`.
    template <std::unsigned_integral Count = std::uint32_t>
    std::size_t count(std::uint64_t limit, std::string_view field) {
        return within(number<Count>(field), limit, field);
    }

    std::size_t remaining() const { return rest_.size(); }
    /// Throws the `Error` that calls the data damaged, for a fault that the caller has found.
    [[noreturn]] void refuse(const std::string& detail) const { refuse_as_damaged(subject_, detail); }

private:
    std::size_t within(std::uint64_t value, std::uint64_t limit, std::string_view field) const;

    Bytes rest_;
    std::string_view subject_;
};

/// Builds what a `ByteReader` reads, in a string that it owns.
class ByteWriter {
public:
    void raw(std::string_view text) { data_ += text; }

    template <std::integral T>
    void number(std::type_identity_t<T> value) {
        data_.append(reinterpret_cast<const char*>(&value), sizeof(T));
    }

    /// Writes a count or a length. Throws `Error` above `limit`, so that nothing is written that a reader would refuse.
    template <std::unsigned_integral Count = std::uint32_t>
    void count(std::size_t value, std::uint64_t limit = static_cast<Count>(-1), std::string_view field = "length") {
        require_fit(value, limit, field);
        number<Count>(static_cast<Count>(value));
    }

    template <std::unsigned_integral Length = std::uint32_t>
    void text(std::string_view text) {
        count<Length>(text.size());
        raw(text);
    }

    const std::string& data() const { return data_; }

    /// The check that `count` makes, for a size that is written some other way.
    static void require_fit(std::uint64_t value, std::uint64_t limit, std::string_view field = "length");

private:
    std::string data_;
};

}  // namespace opennpu
