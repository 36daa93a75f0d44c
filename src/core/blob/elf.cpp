#include "core/blob/elf.hpp"

#include <elf.h>
#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/blob/metadata.hpp"
#include "core/blob/requirements.hpp"

namespace opennpu {
namespace {

// Sections are found by type, as the loader finds them: their names vary between compilers.
constexpr std::uint32_t kMetadataSection = 0x8aaaaaaa;
constexpr std::uint32_t kPlatformSection = 0x8aaaaaaf;
constexpr std::uint32_t kDescriptorSection = 0x8aaaaab2;

struct VersionNote {
    static constexpr std::uint32_t kElfAbi = 1;
    static constexpr std::uint32_t kMappedInference = 0xa000;
    Elf64_Nhdr header;
    std::uint32_t owner, mode, major, minor, patch;
};

struct RecordHeader {
    std::uint64_t data, next, count, element_size;
};

[[noreturn]] void refuse_elf(const std::string& why) {
    throw Error("The payload is an ELF file, but not a sound NPU one.", why, "compile the model again.");
}

template <class T>
T read_struct(const Source& source, std::uint64_t offset) {
    T value{};
    source.read_into(offset, {reinterpret_cast<std::uint8_t*>(&value), sizeof(T)});
    return value;
}

/// The first element of a record in a section's chain.
Source record_of(const Source& section, std::size_t index) {
    auto header = read_struct<RecordHeader>(section, 0);
    for (; index > 0; --index) {
        if (header.next == 0) {
            refuse_elf("its metadata has too few records.");
        }
        header = read_struct<RecordHeader>(section, header.next);
    }
    return section.slice(header.data, header.count == 0 ? 0 : header.element_size);
}

std::string terminated_text(const Source& source) {
    std::string text = source.read(0, std::min<std::uint64_t>(source.size(), kLongestDescriptor));
    return text.substr(0, text.find('\0'));
}

std::string platform_of(std::uint64_t code) {
    switch (code) {
        case 1:
            return "3000";
        case 3:
            return "3720";
        case 4:
            return "4000";
        case 5:
            return "5010";
        default:
            return std::to_string(code);
    }
}

void read_note(const Source& section, Descriptor& descriptor) {
    if (section.size() != sizeof(VersionNote)) {
        return;
    }
    const auto note = read_struct<VersionNote>(section, 0);
    if (note.header.n_type != VersionNote::kElfAbi && note.header.n_type != VersionNote::kMappedInference) {
        return;
    }
    const auto version = Version::parse(fmt::format("{}.{}.{}", note.major, note.minor, note.patch), 3);
    (note.header.n_type == VersionNote::kElfAbi ? descriptor.elf : descriptor.mapped_inference) = version;
}

}  // namespace

ElfFacts ElfFacts::read(const Source& elf) {
    constexpr std::size_t kNameSize = 256;
    constexpr std::size_t kTilesOffset = 10;
    const auto header = read_struct<Elf64_Ehdr>(elf, 0);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_shentsize != sizeof(Elf64_Shdr)) {
        refuse_elf("it has no 64-bit section table.");
    }
    const std::string table = elf.read(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    ElfFacts facts{.size = header.e_shoff + table.size()};
    Descriptor rebuilt;
    for (std::size_t offset = 0; offset < table.size(); offset += sizeof(Elf64_Shdr)) {
        const auto entry = read_struct<Elf64_Shdr>(Source(as_bytes(table)), offset);
        if (entry.sh_type != SHT_NOBITS && entry.sh_offset <= elf.size() &&
            entry.sh_size <= elf.size() - entry.sh_offset) {
            facts.size = std::max(facts.size, entry.sh_offset + entry.sh_size);
        }
        const auto section = [&] { return elf.slice(entry.sh_offset, entry.sh_size); };
        if ((entry.sh_type == kPlatformSection && !rebuilt.platform.empty()) ||
            (entry.sh_type == kMetadataSection && rebuilt.tiles)) {
            refuse_elf("it repeats its platform or metadata section.");
        }
        if (entry.sh_type == SHT_NOTE) {
            read_note(section(), rebuilt);
        } else if (entry.sh_type == kPlatformSection) {
            rebuilt.platform = platform_of(read_struct<std::uint64_t>(record_of(section(), 0), 0));
        } else if (entry.sh_type == kMetadataSection) {
            facts.model_name = terminated_text(record_of(section(), 0).slice(kNameSize, kNameSize));
            rebuilt.tiles = read_struct<std::uint8_t>(record_of(section(), 1), kTilesOffset);
        } else if (entry.sh_type == kDescriptorSection && facts.descriptor.empty()) {
            facts.descriptor = terminated_text(section());
        }
    }
    if (facts.descriptor.empty()) {
        if (rebuilt.platform.empty() || !rebuilt.tiles || !rebuilt.elf || !rebuilt.mapped_inference) {
            refuse_elf("it lacks its platform section, its metadata section or a version note.");
        }
        facts.descriptor = rebuilt.text();
    }
    return facts;
}

}  // namespace opennpu
