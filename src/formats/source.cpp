#include "formats/source.hpp"

#include <fmt/format.h>

#include "base/checksum.hpp"
#include "base/error.hpp"

namespace opennpu {

Source::Source(std::istream& stream) : stream_(&stream) {
    const std::streamoff start = stream.tellg();
    const std::streamoff end = start < 0 ? -1 : std::streamoff(stream.seekg(0, std::ios::end).tellg());
    if (start < 0 || end < start) {
        throw Error("The blob cannot be read.", "its stream is not open, has failed, or cannot seek.",
                    "open the file in binary mode, or read it into memory first.");
    }
    start_ = static_cast<std::uint64_t>(start);
    size_ = static_cast<std::uint64_t>(end - start);
}

Source Source::slice(std::uint64_t offset, std::uint64_t size) const {
    if (offset > size_ || size > size_ - offset) {
        refuse_as_damaged(
            "The blob", fmt::format("it refers to {} bytes at offset {}, in a part of {} bytes.", size, offset, size_));
    }
    Source part = *this;
    part.start_ += offset;
    part.size_ = size;
    return part;
}

void Source::read_into(std::uint64_t offset, MutableBytes destination) const {
    const Source part = slice(offset, destination.size());
    if (const auto bytes = part.view()) {
        std::copy(bytes->begin(), bytes->end(), destination.begin());
    } else if (!stream_->seekg(static_cast<std::streamoff>(part.start_))
                    .read(reinterpret_cast<char*>(destination.data()), static_cast<std::streamsize>(part.size_))) {
        throw Error("The blob cannot be read.", fmt::format("reading failed at offset {}.", part.start_),
                    "check that nothing else is writing the file.");
    }
}

std::string Source::read(std::uint64_t offset, std::uint64_t size) const {
    std::string text(slice(offset, size).size(), '\0');
    read_into(offset, {reinterpret_cast<std::uint8_t*>(text.data()), text.size()});
    return text;
}

std::optional<Bytes> Source::view() const {
    return stream_ == nullptr ? std::optional(Bytes(memory_ + start_, size_)) : std::nullopt;
}

std::uint64_t Source::copy_with_checksum(MutableBytes destination, bool is_slow_to_read) const {
    // OpenVINO's stream for a cache entry spreads a large read over the cores.
    constexpr std::uint64_t kLargePieceSize = std::uint64_t{64} << 20U;
    RunningChecksum sum;
    std::vector<std::uint8_t> detour;
    const auto copy_piece = [&](std::uint64_t offset, std::uint64_t size) {
        detour.resize(is_slow_to_read ? size : 0);
        const MutableBytes piece = is_slow_to_read ? detour : destination.subspan(offset, size);
        read_into(offset, piece);
        sum.add(piece);
        std::copy(detour.begin(), detour.end(), destination.begin() + offset);
    };
    for_each_piece(copy_piece, is_slow_to_read || stream_ == nullptr ? kPieceSize : kLargePieceSize);
    return sum.value();
}

void Source::write_to(std::ostream& stream) const {
    for_each_piece([&](std::uint64_t offset, std::uint64_t size) { stream << read(offset, size); });
}

std::uint64_t Source::checksum() const {
    if (const auto bytes = view()) {
        return opennpu::checksum(*bytes);
    }
    RunningChecksum sum;
    for_each_piece([&](std::uint64_t offset, std::uint64_t size) { sum.add(as_bytes(read(offset, size))); });
    return sum.value();
}

}  // namespace opennpu
