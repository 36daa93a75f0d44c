#include "formats/bundle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "base/checksum.hpp"
#include "base/error.hpp"
#include "formats/container.hpp"
#include "formats/shape_texts.hpp"
#include "os/page_buffer.hpp"

namespace opennpu {
namespace {

constexpr std::string_view kBundleSubject = "The bundle";
constexpr std::size_t kMostRecordedOptions = 1024;
// The magic, the version, and the size and checksum of the index.
constexpr std::size_t kBundleHeadSize = kBundleMagic.size() + 2 * sizeof(std::uint32_t) + sizeof(std::uint64_t);

/// All extents of a bundle, in the order of the file.
template <class SomeBundle>
auto extents_of(SomeBundle& bundle) {
    std::vector<decltype(&bundle.members[0].payload)> extents;
    for (auto& member : bundle.members) {
        extents.insert(extents.end(), {&member.payload, &member.trailer});
    }
    if (bundle.portable) {
        for (auto& xml : bundle.portable->xmls) {
            extents.push_back(&xml);
        }
        extents.push_back(&bundle.portable->weights);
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

/// The fields of the index.
void describe(FieldCodec fields, Bundle& bundle, std::uint32_t version) {
    constexpr std::uint64_t kLargestPart = std::uint64_t{1} << 40U;
    if (version >= 2) {
        fields.list(bundle.shapes, kMostBundleMembers, "number of shapes",
                    [&](std::vector<Port>& inputs) { describe_port_list(fields, inputs); });
    }
    fields.list(bundle.members, kMostBundleMembers, "number of members", [&](BundleMember& member) {
        fields.text(member.requirements, "requirements of a member");
        fields.bounded<std::uint8_t>(member.takes_portable_weights, 1, "source of a member's weights");
        if (version >= 2) {
            fields.bounded<std::uint32_t>(member.shape, bundle.shape_count() - 1, "shape of a member");
        }
    });
    bool has_portable = bundle.portable.has_value();
    fields.bounded<std::uint8_t>(has_portable, 1, "number of portable models");
    if (has_portable) {
        PortableModel& model = bundle.portable ? *bundle.portable : bundle.portable.emplace();
        fields.text_map(model.options, kMostRecordedOptions, "number of options", "key of an option",
                        "value of an option");
        fields.bounded<std::uint8_t>(model.encrypted, 1, "encryption flag");
        model.xmls.resize(bundle.shape_count());
    }
    for (Extent* extent : extents_of(bundle)) {
        fields.bounded<std::uint64_t>(extent->size, kLargestPart, "size of a part");
        fields.number<std::uint64_t>(extent->checksum, "checksum of a part");
    }
}

Bundle read_index(const std::string& bytes, std::uint32_t version) {
    ByteReader index(as_bytes(bytes), kBundleSubject);
    Bundle bundle;
    describe(FieldCodec(index), bundle, version);
    bool is_sound = index.remaining() == 0 && (version == 1 || bundle.shapes.size() > 1);
    for (std::size_t shape = 0; shape < bundle.shape_count(); ++shape) {
        is_sound = is_sound && std::ranges::count(bundle.members, shape, &BundleMember::shape) != 0;
    }
    for (BundleMember& member : bundle.members) {
        member.needs = Descriptor::parse(Requirements::parse(member.requirements).descriptor);
        is_sound = is_sound && member.trailer.size <= kLongestTrailer + kContainerEndSize &&
                   (bundle.portable || !member.takes_portable_weights);
    }
    if (!is_sound) {
        index.refuse("its index contradicts itself.");
    }
    return bundle;
}

}  // namespace

void Extent::require(std::uint64_t actual) const {
    if (actual != checksum) {
        refuse_as_damaged(kBundleSubject,
                          fmt::format("the checksum of its {} bytes at offset {} does not match.", size, offset));
    }
}

std::string Extent::read(const Source& file) const {
    std::string bytes = file.read(offset, size);
    require(opennpu::checksum(as_bytes(bytes)));
    return bytes;
}

std::uint64_t PortableModel::size() const {
    std::uint64_t size = weights.size;
    for (const Extent& xml : xmls) {
        size += xml.size;
    }
    return size;
}

std::size_t Bundle::shape_named(std::string_view wanted) const {
    return shapes.empty() ? 0 : choose_shape(shapes, wanted);
}

Bundle Bundle::read(const Source& file) {
    const std::string head_bytes = file.read(0, std::min<std::uint64_t>(file.size(), kBundleHeadSize));
    ByteReader head(as_bytes(head_bytes), kBundleSubject);
    if (as_text(head.bytes(kBundleMagic.size(), "magic")) != kBundleMagic) {
        head.refuse("it does not start with its magic.");
    }
    const auto version = head.number<std::uint32_t>("version");
    if (version == 0 || version > kVersion) {
        throw Error(ErrorKind::UnsupportedFormat, "The bundle's format is not supported.",
                    fmt::format("it has version {}, and this OpenNPU reads up to {}.", version, kVersion),
                    "update OpenNPU.");
    }
    Extent where{kBundleHeadSize, head.count(kLongestTrailer, "size of the index")};
    where.checksum = head.number<std::uint64_t>("checksum of the index");
    Bundle bundle = read_index(where.read(file), version);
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
    if (portable) {
        portable->xmls.resize(shape_count());
    }
    const std::uint32_t version = shapes.empty() ? 1 : kVersion;
    const std::vector<Extent*> extents = extents_of(*this);
    for (std::size_t position = 0; position < extents.size(); ++position) {
        *extents[position] = {0, parts.at(position).size(), parts[position].checksum()};
    }
    ByteWriter fields;
    describe(FieldCodec(fields), *this, version);
    const std::string& index = fields.data();
    lay_out(*this, index.size());
    ByteWriter head;
    head.raw(kBundleMagic);
    head.number<std::uint32_t>(version);
    head.count(index.size(), kLongestTrailer);
    head.number<std::uint64_t>(checksum(as_bytes(index)));
    out << head.data() << index;
    std::uint64_t end = kBundleHeadSize + index.size();
    for (std::size_t position = 0; position < extents.size(); ++position) {
        out << std::string(extents[position]->offset - end, '\0');
        parts[position].write_to(out);
        end = extents[position]->offset + extents[position]->size;
    }
    out << kBundleMagic;  // Otherwise the file could end as a blob does, and Intel's plugin would take it for one.
}

}  // namespace opennpu
