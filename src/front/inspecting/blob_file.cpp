#include "front/inspecting/blob_file.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/page_buffer.hpp"
#include "core/base/text.hpp"
#include "core/blob/elf.hpp"
#include "core/blob/virtual_payload.hpp"

namespace opennpu {
namespace {

/// OpenVINO's cache puts a line of XML in front of a blob, padded as the plugin asks. 0 if there is none.
std::uint64_t cache_header_size(const Source& file) {
    constexpr std::uint64_t kLongestHeader = 8192;
    constexpr std::string_view kAlignment = "header_size_alignment=\"";
    if (!file.starts_with("<")) {
        return 0;
    }
    const std::string start = file.read(0, std::min(file.size(), kLongestHeader));
    const std::size_t line_end = start.find('\n');
    const std::string_view line = std::string_view(start).substr(0, line_end);
    if (line_end == std::string::npos || line.find("<compiled_blob") == std::string_view::npos) {
        return 0;
    }
    const std::size_t attribute = line.find(kAlignment);
    const std::string_view rest = attribute == std::string_view::npos ? "" : line.substr(attribute + kAlignment.size());
    const std::uint32_t alignment = parse_integer<std::uint32_t>(rest.substr(0, rest.find('"'))).value_or(0);
    return std::min(file.size(), round_up(line_end + 1, std::max(alignment, 1U)));
}

/// Returns the payload's own size, without padding.
std::uint64_t read_from_payload(const Source& payload, BlobFile::Contents& contents) {
    std::uint64_t size = payload.size();
    std::string descriptor;
    if (contents.payload == PayloadKind::Virtual) {
        VirtualPayload head = VirtualPayload::read(payload);
        size = head.size();
        descriptor = std::move(head.descriptor);
        contents.model = std::move(head.model);
    } else if (contents.payload == PayloadKind::Elf) {
        ElfFacts facts = ElfFacts::read(payload);
        size = facts.size;
        descriptor = std::move(facts.descriptor);
        contents.model.name = std::move(facts.model_name);
    }
    if (contents.descriptor.empty()) {
        contents.descriptor = std::move(descriptor);
    }
    return size;
}

}  // namespace

BlobFile::BlobFile(const std::filesystem::path& path)
    : stream_(open_file(path, "The blob")), blob_(stream_), size_(blob_.size()) {
    const std::uint64_t header = cache_header_size(blob_);
    blob_ = blob_.slice(header, size_ - header);
}

bool BlobFile::looks_like_npu() const {
    if (blob_.ends_with(kContainerMagic) || blob_.starts_with(kVirtualMagic)) {
        return true;
    }
    constexpr std::uint64_t kMachineField = 18;  // Zero for an NPU, and not for a program or a GPU kernel.
    return blob_.starts_with(kElfMagic) && blob_.size() > kMachineField + 2 &&
           blob_.read(kMachineField, 2) == std::string(2, '\0');
}

BlobFile::Contents BlobFile::read() const {
    Contents contents;
    const bool is_bare = !is_cache_entry() && !blob_.ends_with(kContainerMagic) && looks_like_npu();
    if (!is_bare) {
        contents.container = Container::read(blob_);
        contents.descriptor = contents.container->metadata.descriptor;
    }
    const Source payload = is_bare ? blob_ : blob_.slice(0, contents.container->payload_size);
    contents.payload_size = payload.size();
    contents.payload =
        !is_bare && contents.container->metadata.encrypted ? PayloadKind::Unknown : payload_kind(payload);
    try {
        const std::uint64_t end = read_from_payload(payload, contents);
        const std::string after =
            is_bare ? payload.read(end, std::min<std::uint64_t>(payload.size() - end, 2 * kPageSize)) : "";
        if (after.find_first_not_of('\0') != std::string::npos) {
            throw Error("This is not a whole NPU blob.",
                        "it has metadata but does not end with it: it was cut short, or added to.",
                        "copy the file again.");
        }
    } catch (const Error&) {
        // Our ELF reader may be the one at fault, so it condemns no blob whose metadata is sound.
        if (is_bare || contents.payload == PayloadKind::Virtual) {
            throw;
        }
    }
    if (!is_bare && contents.container->provenance) {
        contents.model = contents.container->provenance->model;
    }
    return contents;
}

bool BlobFile::verify(const Contents& contents) const {
    const Source payload = blob_.slice(0, contents.payload_size);
    if (contents.container && contents.container->provenance) {
        contents.container->require_checksum(payload.checksum());
        return true;
    }
    if (contents.payload == PayloadKind::Virtual) {
        VirtualPayload::read(payload).verify_body(payload);
    }
    return contents.payload == PayloadKind::Virtual;
}

}  // namespace opennpu
