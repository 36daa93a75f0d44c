#include "formats/bundle.hpp"

#include <fmt/core.h>

#include <ostream>

#include "base/checksum.hpp"
#include "base/error.hpp"
#include "formats/container.hpp"
#include "os/page_buffer.hpp"

namespace opennpu {
namespace {

constexpr std::string_view kBundleSubject = "The bundle";
constexpr std::size_t kMostRecordedOptions = 1024;
// The magic, the version, and the size and checksum of the index.
constexpr std::size_t kBundleHeadSize = kBundleMagic.size() + 2 * sizeof(std::uint32_t) + sizeof(std::uint64_t);

/// In the order of the file.
template <class SomeBundle>
auto extents_of(SomeBundle& bundle) {
    std::vector<decltype(&bundle.members[0].payload)> extents;
    for (auto& member : bundle.members) {
        extents.insert(extents.end(), {&member.payload, &member.trailer});
    }
    if (bundle.portable) {
        extents.insert(extents.end(), {&bundle.portable->xml, &bundle.portable->weights});
    }
    return extents;
}

/// Gives each extent its offset, and returns the size of the file. All but a trailer start on a new page.
std::uint64_t lay_out(Bundle& bundle, std::uint64_t index_size) {
    std::uint64_t end = kBundleHeadSize + index_size;
    std::size_t position = 0;
    for (Extent* extent : extents_of(bundle)) {
        const bool is_trailer = position % 2 == 1 && position < 2 * bundle.members.size();
        extent->offset = is_trailer ? end : round_up(end, kPageSize);
        end = extent->offset + extent->size;
        ++position;
    }
    return end + kBundleMagic.size();
}

Bundle read_index(ByteReader& index) {
    constexpr std::uint64_t kLargestPart = std::uint64_t{1} << 40U;
    Bundle bundle;
    bundle.members.resize(index.count(kMostBundleMembers, "number of members"));
    for (BundleMember& member : bundle.members) {
        member.requirements = index.text("requirements of a member");
        member.takes_portable_weights = index.count<std::uint8_t>(1, "source of a member's weights") == 1;
        member.needs = Descriptor::parse(Requirements::parse(member.requirements).descriptor);
    }
    if (index.count<std::uint8_t>(1, "number of portable models") == 1) {
        PortableModel& model = bundle.portable.emplace();
        for (auto left = index.count(kMostRecordedOptions, "number of options"); left > 0; --left) {
            const std::string key = index.text("key of an option");
            model.options[key] = index.text("value of an option");
        }
        model.encrypted = index.count<std::uint8_t>(1, "encryption flag") == 1;
    }
    for (Extent* extent : extents_of(bundle)) {
        extent->size = index.count<std::uint64_t>(kLargestPart, "size of a part");
        extent->checksum = index.number<std::uint64_t>("checksum of a part");
    }
    const auto is_sound = [&](const BundleMember& member) {
        return member.trailer.size <= kLongestTrailer + kContainerEndSize &&
               (bundle.portable || !member.takes_portable_weights);
    };
    if (index.remaining() != 0 || bundle.members.empty() ||
        !std::all_of(bundle.members.begin(), bundle.members.end(), is_sound)) {
        index.refuse("its index contradicts itself.");
    }
    return bundle;
}

std::string index_of(const Bundle& bundle) {
    ByteWriter index;
    index.count(bundle.members.size(), kMostBundleMembers);
    for (const BundleMember& member : bundle.members) {
        index.text(member.requirements);
        index.number<std::uint8_t>(member.takes_portable_weights ? 1 : 0);
    }
    index.number<std::uint8_t>(bundle.portable ? 1 : 0);
    if (bundle.portable) {
        index.count(bundle.portable->options.size(), kMostRecordedOptions);
        for (const auto& [key, value] : bundle.portable->options) {
            index.text(key);
            index.text(value);
        }
        index.number<std::uint8_t>(bundle.portable->encrypted ? 1 : 0);
    }
    for (const Extent* extent : extents_of(bundle)) {
        index.number<std::uint64_t>(extent->size);
        index.number<std::uint64_t>(extent->checksum);
    }
    return index.data();
}

}  // namespace

void Extent::require(std::uint64_t actual) const {
    if (actual != checksum) {
        ByteReader({}, kBundleSubject)
            .refuse(fmt::format("the checksum of its {} bytes at offset {} does not match.", size, offset));
    }
}

std::string Extent::read(const Source& file) const {
    std::string bytes = file.read(offset, size);
    require(opennpu::checksum(as_bytes(bytes)));
    return bytes;
}

Bundle Bundle::read(const Source& file) {
    const std::string head_bytes = file.read(0, std::min<std::uint64_t>(file.size(), kBundleHeadSize));
    ByteReader head(as_bytes(head_bytes), kBundleSubject);
    if (as_text(head.bytes(kBundleMagic.size(), "magic")) != kBundleMagic) {
        head.refuse("it does not start with its magic.");
    }
    if (const auto version = head.number<std::uint32_t>("version"); version == 0 || version > kVersion) {
        throw Error(ErrorKind::UnsupportedFormat, "The bundle's format is not supported.",
                    fmt::format("it has version {}, and this OpenNPU reads up to {}.", version, kVersion),
                    "update OpenNPU.");
    }
    Extent where{kBundleHeadSize, head.count(kLongestTrailer, "size of the index")};
    where.checksum = head.number<std::uint64_t>("checksum of the index");
    const std::string index_bytes = where.read(file);
    ByteReader index(as_bytes(index_bytes), kBundleSubject);
    Bundle bundle = read_index(index);
    if (const std::uint64_t size = lay_out(bundle, where.size); size != file.size() || !file.ends_with(kBundleMagic)) {
        head.refuse(fmt::format("it has {} bytes, and should end after {}.", file.size(), size));
    }
    return bundle;
}

void Bundle::verify(const Source& file) const {
    for (const Extent* extent : extents_of(*this)) {
        extent->require(extent->in(file).checksum());
    }
}

void Bundle::write(std::ostream& out, const std::vector<Source>& parts) {
    const std::vector<Extent*> extents = extents_of(*this);
    for (std::size_t position = 0; position < extents.size(); ++position) {
        *extents[position] = {0, parts.at(position).size(), parts[position].checksum()};
    }
    const std::string index = index_of(*this);
    lay_out(*this, index.size());
    ByteWriter head;
    head.raw(kBundleMagic);
    head.number<std::uint32_t>(kVersion);
    head.count(index.size(), kLongestTrailer);
    head.number<std::uint64_t>(checksum(as_bytes(index)));
    out << head.data() << index;
    std::uint64_t end = kBundleHeadSize + index.size();
    for (std::size_t position = 0; position < extents.size(); ++position) {
        out << std::string(extents[position]->offset - end, '\0');
        parts[position].write_to(out);
        end = extents[position]->offset + extents[position]->size;
    }
    out << kBundleMagic;  // Intel's plugin must not find a blob's end here.
}

}  // namespace opennpu
