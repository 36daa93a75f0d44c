#include "formats/foreign_bundle.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/xml.hpp"
#include "formats/container.hpp"
#include "formats/elf.hpp"
#include "formats/npuw_seal.hpp"
#include "formats/payload.hpp"
#include "formats/virtual_payload.hpp"

namespace opennpu {
namespace {

constexpr std::string_view kNpuwMagic = "NPUWORC";
constexpr std::string_view kOldNpuwMagic = "\x13\x37npuw";

[[noreturn]] void refuse_bundle(const std::string& why) {
    throw Error("The NPU blobs in this file cannot be read.", why, "copy the file again, or compile the model again.");
}

std::uint64_t number_at(const Source& file, std::uint64_t offset) {
    return ByteReader(as_bytes(file.read(offset, sizeof(std::uint64_t))), "The file").number<std::uint64_t>("size");
}

struct Marks {
    /// Where a payload may start, and where a blob may end. Weights can hold the same bytes by chance.
    std::vector<std::uint64_t> starts;
    std::vector<std::uint64_t> ends;
};

Marks find_marks(const Source& bundle) {
    Marks marks;
    bundle.for_each_piece([&](std::uint64_t offset, std::uint64_t size) {
        const std::string piece = bundle.read(offset, std::min(size + kVirtualMagic.size(), bundle.size() - offset));
        const auto each = [&](std::string_view magic, auto take) {
            for (std::size_t at = piece.find(magic); at < size; at = piece.find(magic, at + 1)) {
                take(offset + at);
            }
        };
        const auto take_start = [&](std::uint64_t at) {
            if (starts_as_npu_payload(bundle.slice(at, bundle.size() - at))) {
                marks.starts.push_back(at);
            }
        };
        each(kVirtualMagic, take_start);
        each(kElfMagic, take_start);
        each(kContainerMagic, [&](std::uint64_t at) {
            if (at > sizeof(std::uint64_t) && number_at(bundle, at - sizeof(std::uint64_t)) - 1 < at) {
                marks.ends.push_back(at + kContainerMagic.size());
            }
        });
        if (marks.ends.size() > kMostMembers || marks.starts.size() > 64 * kMostMembers) {
            refuse_bundle(fmt::format("it has more than the limit of {}.", kMostMembers));
        }
    });
    std::sort(marks.starts.begin(), marks.starts.end());
    return marks;
}

std::vector<Source> blobs_within(const Source& bundle) {
    const Marks marks = find_marks(bundle);
    std::vector<Source> blobs;
    auto start = marks.starts.begin();
    for (const std::uint64_t end : marks.ends) {
        if (start == marks.starts.end() || *start + kContainerEndSize > end) {
            throw Error(ErrorKind::UnsupportedFormat, "An NPU blob in this file is not supported.",
                        "it is encrypted, or its start is damaged.", "import it on the machine to find out.");
        }
        if (number_at(bundle, end - kContainerEndSize) > end - kContainerEndSize - *start) {
            continue;  // This end claims a payload that starts before the blob, so it is a chance match in weights.
        }
        blobs.push_back(bundle.slice(*start, end - *start));
        start = std::lower_bound(start, marks.starts.end(), end);
    }
    if (start != marks.starts.end()) {
        refuse_bundle(fmt::format("the one at byte {} has no end: the file was cut short, or is damaged.", *start));
    }
    return blobs;
}

/// How many parts the head of a HETERO blob lists for devices whose name starts with `device`.
std::size_t parts_in_hetero_head(const Source& bundle, std::string_view device) {
    const std::string start = bundle.read(0, std::min(bundle.size(), kLongestTrailer));
    const std::string xpath =
        fmt::format("/hetero/compiled_submodels/compiled_submodel[starts-with(@device, '{}')]", device);
    // The parts follow the head and are no XML, so the search stops at the head's end.
    return select_in_xml(std::string_view(start).substr(0, start.find("</hetero>")), xpath.c_str()).size();
}

}  // namespace

bool is_npuw_blob(const Source& file) {
    // An encrypted NPUW blob can be known only by its seal. A HETERO blob or a context binary may end with a seal too,
    // when its last part is an NPUW blob.
    return file.starts_with(kNpuwMagic) || file.starts_with(kOldNpuwMagic) ||
           (file.ends_with(kSealMagic) && !is_hetero_blob(file) && !is_context_binary(file));
}

bool is_hetero_blob(const Source& file) { return file.starts_with(R"(<?xml version="1.0"?><hetero )"); }

bool is_context_binary(const Source& file) { return file.starts_with("OVEP_BIN"); }

bool has_parts_for_other_devices(const Source& file) {
    return is_hetero_blob(file) && parts_in_hetero_head(file, "") > parts_in_hetero_head(file, "NPU");
}

std::optional<Source> first_member_of(const Source& bundle) {
    const Marks marks = find_marks(bundle);
    const std::uint64_t start = marks.starts.empty() ? bundle.size() : marks.starts[0];
    const auto end = std::upper_bound(marks.ends.begin(), marks.ends.end(), start);
    return end != marks.ends.end() ? std::optional(bundle.slice(start, *end - start)) : std::nullopt;
}

std::vector<Source> members_of(const Source& bundle) {
    constexpr std::uint64_t kNpuwSizeField = 38;
    constexpr std::uint64_t kNpuwHeadSize = kNpuwSizeField + sizeof(std::uint64_t);
    if (bundle.starts_with(kNpuwMagic) &&
        (bundle.size() < kNpuwHeadSize || number_at(bundle, kNpuwSizeField) > bundle.size() - kNpuwHeadSize)) {
        refuse_bundle("it is shorter than its head says.");
    }
    std::vector<Source> blobs = blobs_within(bundle);
    if (const std::size_t listed = is_hetero_blob(bundle) ? parts_in_hetero_head(bundle, "NPU") : 0;
        listed > blobs.size()) {
        refuse_bundle(fmt::format("its head lists {}, and it holds {}.", listed, blobs.size()));
    }
    return blobs;
}

}  // namespace opennpu
