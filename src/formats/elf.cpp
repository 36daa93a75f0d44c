// Intel defines these sections and records in openvinotoolkit/npu_plugin_elf: see
// vpux_elf/core/include/vpux_elf/types/vpu_extensions.hpp and
// vpux_elf/loader/include/vpux_headers/metadata_primitives.hpp.
#include "formats/elf.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/architectures.hpp"
#include "formats/requirements.hpp"

namespace opennpu {
namespace {

// Sections are found by type, as the loader finds them: their names vary between compilers.
constexpr std::uint32_t kMetadataSection = 0x8aaaaaaa;
constexpr std::uint32_t kCostSection = 0x8aaaaaae;
constexpr std::uint32_t kPlatformSection = 0x8aaaaaaf;
constexpr std::uint32_t kDescriptorSection = 0x8aaaaab2;

// The headers of a 64-bit ELF file, as the System V ABI lays them out.
struct ElfHeader {
    static constexpr std::uint8_t k64Bits = 2;
    std::uint32_t magic;
    std::uint8_t bits;
    std::array<std::uint8_t, 35> unused;
    std::uint64_t sections_offset;
    std::array<std::uint16_t, 5> also_unused;
    std::uint16_t section_header_size, section_count, names_section;
};

struct SectionHeader {
    static constexpr std::uint32_t kNote = 7;
    static constexpr std::uint32_t kWithoutBytes = 8;
    std::uint32_t name, type;
    std::uint64_t flags, address, offset, size;
    std::array<std::uint64_t, 3> unused;
};

struct VersionNote {
    static constexpr std::uint32_t kElfAbi = 1;
    static constexpr std::uint32_t kMappedInference = 0xa000;
    std::uint32_t name_size, size, type, owner, mode, major, minor, patch;
};

/// A section of records is a chain of these headers. `data` and `next` are offsets in the section.
struct RecordHeader {
    std::uint64_t data, next, count, element_size;
};

using ElfName = std::array<char, 256>;

/// An argument of the graph. A dynamic one has its bounds as its shape.
struct TensorRecord {
    std::array<std::uint8_t, 72> strides;
    std::array<std::uint32_t, 8> shape;
    ElfName name;
    std::uint64_t order;
    std::uint32_t type, rank;
    std::uint64_t unused;
};

/// A port of the model.
struct NodeRecord {
    std::array<ElfName, 32> tensor_names;
    std::array<std::int64_t, 8> shape;
    ElfName name, producer;
    std::uint32_t type, rank, tensor_name_count, unused;
};

/// The compiler's estimates in timer ticks, with a row for each of five clocks, the highest last.
struct CostTable {
    std::array<std::uint32_t, 4> clocks_and_bandwidths;
    std::array<std::array<std::uint64_t, 5>, 5> ticks;
};

static_assert(sizeof(TensorRecord) == 384 && sizeof(NodeRecord) == 8784);

[[noreturn]] void refuse_elf(const std::string& why) {
    throw Error("The payload is an ELF file, but not a sound NPU one.", why, "compile the model again.");
}

template <class T>
T read_struct(const Source& source, std::uint64_t offset) {
    T value{};
    source.read_into(offset, {reinterpret_cast<std::uint8_t*>(&value), sizeof(T)});
    return value;
}

/// The header at `index` in a section's chain. Past the end of the chain, it is one without elements.
RecordHeader header_of(const Source& section, std::size_t index) {
    auto header = read_struct<RecordHeader>(section, 0);
    for (; index > 0; --index) {
        header = header.next != 0 ? read_struct<RecordHeader>(section, header.next) : RecordHeader{};
    }
    return header;
}

/// The first element of a record.
Source record_of(const Source& section, std::size_t index) {
    const RecordHeader header = header_of(section, index);
    return section.slice(header.data, header.count == 0 ? 0 : header.element_size);
}

/// All elements of a record. Empty unless they have the size of a `T`.
template <class T>
Source elements_of(const Source& section, std::size_t index) {
    const RecordHeader header = header_of(section, index);
    const bool is_known = header.element_size == sizeof(T) && header.count <= kMostPorts;
    return is_known ? section.slice(header.data, header.count * sizeof(T)) : section.slice(0, 0);
}

std::string type_of(std::uint32_t code) {
    constexpr std::array kTypes{"",   "f64", "f32", "f16",  "f8e5m2", "u64",    "u32",   "u16",
                                "u8", "i64", "i32", "i16",  "i8",     "i4",     "",      "",
                                "u1", "",    "",    "bf16", "u4",     "f8e4m3", "f8e8m0"};
    return code < kTypes.size() && *kTypes.at(code) != '\0' ? kTypes.at(code) : fmt::format("type {}", code);
}

/// Joins each argument of the graph with the model's port at the same index, since the model's own ports come first.
std::vector<Port> ports_of(const Source& section, std::size_t tensor_record, std::size_t node_record) {
    const Source tensors = elements_of<TensorRecord>(section, tensor_record);
    const Source nodes = elements_of<NodeRecord>(section, node_record);
    std::vector<Port> ports;
    for (std::size_t index = 0; index < tensors.size() / sizeof(TensorRecord); ++index) {
        const auto tensor = read_struct<TensorRecord>(tensors, index * sizeof(TensorRecord));
        const auto node = index < nodes.size() / sizeof(NodeRecord)
                              ? read_struct<NodeRecord>(nodes, index * sizeof(NodeRecord))
                              : NodeRecord{};
        Port& port = ports.emplace_back(Port{from_field(tensor.name), from_field(node.name), {}, type_of(tensor.type)});
        for (std::size_t name = 0; name < std::min<std::size_t>(node.tensor_name_count, node.tensor_names.size());
             ++name) {
            port.tensor_names.push_back(from_field(node.tensor_names.at(name)));
        }
        for (std::size_t axis = 0; axis < std::min<std::size_t>(tensor.rank, tensor.shape.size()); ++axis) {
            const std::int64_t bound = tensor.shape.at(axis);
            port.shape.push_back(
                {node.rank == tensor.rank && node.shape.at(axis) < 0 ? std::min<std::int64_t>(1, bound) : bound,
                 bound});
        }
    }
    return ports;
}

std::string terminated_text(const Source& source) {
    return from_field(source.read(0, std::min<std::uint64_t>(source.size(), kLongestDescriptor)));
}

std::string platform_of(std::uint64_t code) {
    if (code == 1) {  // Nothing compiles for this platform any more, so `kArchitectures` lacks it.
        return "3000";
    }
    const auto* known = std::ranges::find(kArchitectures, code, &Architecture::elf_code);
    return known != kArchitectures.end() ? std::string(known->name) : std::to_string(code);
}

void read_note(const Source& section, Descriptor& descriptor) {
    const auto note = section.size() == sizeof(VersionNote) ? read_struct<VersionNote>(section, 0) : VersionNote{};
    const auto version = Version::parse(fmt::format("{}.{}.{}", note.major, note.minor, note.patch), 3);
    if (note.type == VersionNote::kElfAbi) {
        descriptor.elf = version;
    } else if (note.type == VersionNote::kMappedInference) {
        descriptor.mapped_inference = version;
    }
}

/// Nothing for a number that is no estimate, or a platform whose clock we do not know.
std::optional<double> milliseconds_of(std::uint64_t ticks, const std::string& platform) {
    constexpr std::uint64_t kMostTicks = std::uint64_t{1} << 40U;
    const Architecture* known = find_architecture(platform);
    if (known == nullptr || ticks == 0 || ticks >= kMostTicks) {
        return std::nullopt;
    }
    return 1e3 * static_cast<double>(ticks) / known->timer_hertz;
}

}  // namespace

ElfFacts ElfFacts::read(const Source& elf) {
    // The indices of two records in the metadata section. The record for the outputs follows each.
    constexpr std::size_t kInputs = 2;
    constexpr std::size_t kParameters = 8;
    constexpr std::size_t kTilesOffset = 10;
    const auto header = read_struct<ElfHeader>(elf, 0);
    if (header.bits != ElfHeader::k64Bits || header.section_header_size != sizeof(SectionHeader)) {
        refuse_elf("it has no 64-bit section table.");
    }
    const std::string table = elf.read(header.sections_offset, header.section_count * sizeof(SectionHeader));
    ElfFacts facts{.size = header.sections_offset + table.size()};
    Descriptor rebuilt;
    std::uint64_t ticks = 0;
    for (const SectionHeader& entry : array_of<SectionHeader>(as_bytes(table))) {
        // A section at offset 0 only reserves room on the device, and has no bytes in the file.
        if (entry.type != SectionHeader::kWithoutBytes && entry.offset != 0 && entry.offset <= elf.size() &&
            entry.size <= elf.size() - entry.offset) {
            facts.size = std::max(facts.size, entry.offset + entry.size);
        }
        const auto section = [&] { return elf.slice(entry.offset, entry.size); };
        if ((entry.type == kPlatformSection && !rebuilt.platform.empty()) ||
            (entry.type == kMetadataSection && rebuilt.tiles)) {
            refuse_elf("it repeats its platform or metadata section.");
        }
        if (entry.type == SectionHeader::kNote) {
            read_note(section(), rebuilt);
        } else if (entry.type == kPlatformSection) {
            rebuilt.platform = platform_of(read_struct<std::uint64_t>(record_of(section(), 0), 0));
        } else if (entry.type == kMetadataSection) {
            facts.graph = {terminated_text(record_of(section(), 0).slice(sizeof(ElfName), sizeof(ElfName))),
                           {},
                           ports_of(section(), kInputs, kParameters),
                           ports_of(section(), kInputs + 1, kParameters + 1)};
            rebuilt.tiles = read_struct<std::uint8_t>(record_of(section(), 1), kTilesOffset);
        } else if (entry.type == kCostSection && entry.size >= sizeof(CostTable)) {
            ticks = read_struct<CostTable>(section(), 0).ticks.back()[0];
        } else if (entry.type == kDescriptorSection && facts.descriptor.empty()) {
            facts.descriptor = terminated_text(section());
        }
    }
    facts.estimate_ms = milliseconds_of(ticks, rebuilt.platform);
    if (facts.descriptor.empty()) {
        if (rebuilt.platform.empty() || !rebuilt.tiles || !rebuilt.elf || !rebuilt.mapped_inference) {
            refuse_elf("it lacks its platform section, its metadata section or a version note.");
        }
        facts.descriptor = rebuilt.text().append(Descriptor::kRebuiltMark);
    }
    return facts;
}

}  // namespace opennpu
