// Untrusted bytes that the readers of this folder take, whether they come from memory or from a file.
#pragma once

#include <istream>
#include <optional>

#include "base/bytes.hpp"

namespace opennpu {

/// A range of bytes in memory or in a stream, of which readers fetch only what they need. It is a cheap view: the
/// memory or the stream must outlive it and its slices. Reading moves a stream's position, so only a source in memory
/// is thread-safe.
class Source {
public:
    explicit Source(Bytes memory) : memory_(memory.data()), size_(memory.size()) {}
    /// From the stream's position to its end. Throws `Error` if the stream cannot seek.
    explicit Source(std::istream& stream);

    std::uint64_t size() const { return size_; }

    /// Each of these throws `Error` if the range passes the end, and the last two also if the stream fails.
    Source slice(std::uint64_t offset, std::uint64_t size) const;
    void read_into(std::uint64_t offset, MutableBytes destination) const;
    std::string read(std::uint64_t offset, std::uint64_t size) const;

    bool starts_with(std::string_view magic) const { return size_ >= magic.size() && read(0, magic.size()) == magic; }
    bool ends_with(std::string_view magic) const {
        return size_ >= magic.size() && read(size_ - magic.size(), magic.size()) == magic;
    }

    /// The bytes themselves, if they are in memory.
    std::optional<Bytes> view() const;

    /// Calls `visit(offset, size)` for consecutive pieces. Those of the default size fit the processor's cache.
    template <class Visit>
    void for_each_piece(Visit visit, std::uint64_t piece_size = kPieceSize) const {
        for (std::uint64_t offset = 0; offset < size_; offset += piece_size) {
            visit(offset, std::min(piece_size, size_ - offset));
        }
    }

    std::uint64_t checksum() const;
    /// Copies all bytes to `destination`, and returns the checksum of what was copied. If the destination
    /// `is_slow_to_read`, as driver memory for weights is, the bytes pass through a buffer and are summed there.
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
