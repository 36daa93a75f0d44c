#pragma once

#include <istream>
#include <optional>

#include "base/bytes.hpp"

namespace opennpu {

/// A range of bytes in memory or in a stream, of which readers fetch only what they need. It owns neither.
class Source {
public:
    explicit Source(Bytes memory) : memory_(memory.data()), size_(memory.size()) {}
    /// From the stream's position to its end. Throws `Error` if the stream cannot seek.
    explicit Source(std::istream& stream);

    std::uint64_t size() const { return size_; }

    /// Each of these throws `Error` if the range passes the end.
    Source slice(std::uint64_t offset, std::uint64_t size) const;
    void read_into(std::uint64_t offset, MutableBytes destination) const;
    std::string read(std::uint64_t offset, std::uint64_t size) const;

    bool starts_with(std::string_view magic) const { return size_ >= magic.size() && read(0, magic.size()) == magic; }
    bool ends_with(std::string_view magic) const {
        return size_ >= magic.size() && read(size_ - magic.size(), magic.size()) == magic;
    }

    /// The bytes themselves, if they are in memory.
    std::optional<Bytes> view() const;

    /// Calls `visit` on consecutive pieces. Those of the usual size fit the processor's cache.
    template <class Visit>
    void for_each_piece(Visit visit, std::uint64_t piece_size = kPieceSize) const {
        for (std::uint64_t offset = 0; offset < size_; offset += piece_size) {
            visit(offset, std::min(piece_size, size_ - offset));
        }
    }

    std::uint64_t checksum() const;
    /// Reads it all, and gives the checksum of what was copied. Driver memory for weights `is_slow_to_read`.
    std::uint64_t copy_with_checksum(MutableBytes destination, bool is_slow_to_read) const;
    void write_to(std::ostream& stream) const;

private:
    static constexpr std::uint64_t kPieceSize = std::uint64_t{256} << 10U;

    const std::uint8_t* memory_ = nullptr;
    std::istream* stream_ = nullptr;
    std::uint64_t start_ = 0;
    std::uint64_t size_ = 0;
};

}  // namespace opennpu
