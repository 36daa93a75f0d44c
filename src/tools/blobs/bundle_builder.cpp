#include "tools/blobs/bundle_builder.hpp"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/shape_texts.hpp"
#include "os/files.hpp"

namespace opennpu {
namespace {

/// Describes the ports as an application sees them. Lower bounds are left out, since a payload does not record them.
std::string ports_text(const ModelSummary& model) {
    std::vector<std::string> sides;
    for (const auto* ports : {&model.inputs, &model.outputs}) {
        std::vector<std::string> texts;
        for (Port port : *ports) {
            for (Dimension& size : port.shape) {
                size.least = size.is_static() ? size.least : 0;
            }
            const std::set<std::string> names(port.tensor_names.begin(), port.tensor_names.end());
            texts.push_back(
                fmt::format("{} {} {}", printable(join(names, "|")), printable(port.type), port.shape_text()));
        }
        sides.push_back(join(texts, ", "));
    }
    return join(sides, " to ");
}

/// Returns an empty text for metadata that is too old to have layouts.
std::string layouts_text(const Blob& blob) {
    const Metadata& metadata = blob.container.value().metadata;
    return metadata.output_layouts.empty()
               ? ""
               : printable(join(metadata.input_layouts, ", ") + " to " + join(metadata.output_layouts, ", "));
}

/// Returns why the blob cannot join the others, or an empty text if it can.
std::string why_no_member(const Blob& blob, const std::vector<Blob>& others) {
    if (!blob.container) {
        return kRawNote;
    }
    if (blob.is_host_executed) {
        return "it is host-executed, and only OpenNPU's plugin imports a bundle.";
    }
    if (blob.descriptor.empty() || blob.model.outputs.empty()) {
        return "its requirements or its ports cannot be read, as when another plugin has encrypted it.";
    }
    if (others.size() == kMostBundleMembers) {
        return fmt::format("the limit is {} members.", kMostBundleMembers);
    }
    const std::string layouts = layouts_text(blob);
    for (const Blob& other : others) {
        if (const std::string theirs = layouts_text(other); !layouts.empty() && !theirs.empty() && layouts != theirs) {
            return fmt::format("its layouts are {}, and another member's are {}.", layouts, theirs);
        }
    }
    return {};
}

Error no_member(const std::string& name, const std::string& why) {
    return Error(fmt::format("{} cannot be a member of this bundle.", quote(name)), why,
                 "compile every member from one model with the same shapes, and export it with metadata. For several "
                 "shapes, use `compile --shapes`.");
}

Error other_ports(const std::string& name, const std::string& ports, const std::string& first_ports) {
    return no_member(name, fmt::format("its ports are {}, and the first member's are {}.", ports, first_ports));
}

/// Returns the options that all members share, apart from those that suit only one machine or one way to compile.
OptionTexts common_options(const std::vector<Blob>& blobs) {
    OptionTexts options = blobs.at(0).model.options;
    std::erase_if(options, [&](const auto& option) {
        return has_word(
                   "CACHE_MODE COMPILATION_NUM_THREADS ENABLE_WEIGHTLESS LOG_LEVEL NPU_MAX_TILES "
                   "NPU_MODEL_SERIALIZER_VERSION NPU_PLATFORM NPU_SEPARATE_WEIGHTS_VERSION NPU_STEPPING",
                   option.first) ||
               !std::all_of(blobs.begin(), blobs.end(),
                            [&](const Blob& blob) { return blob.model.has_option(option.first, option.second); });
    });
    if (blobs[0].container->metadata.batch != 0) {  // The plugin ran the batch, which no compiler option shows.
        options["NPU_BATCH_MODE"] = "PLUGIN";
    }
    return options;
}

/// Returns the .bin beside `output`. The user has not named that file, so one with other contents is never replaced.
std::filesystem::path place_for_weights(const std::filesystem::path& output, const PortableModel& model) {
    std::filesystem::path path = std::filesystem::path(output).replace_extension(".bin");
    std::error_code ignored;
    if (model.encrypted) {
        throw Error("That cannot be taken out.", "it needs the portable model's weights, which are encrypted.",
                    "use the bundle from before its encryption.");
    }
    const bool is_taken =
        std::filesystem::exists(path, ignored) && BlobFile(path).bytes().checksum() != model.weights.checksum;
    if (is_taken || path == output || is_standard_output(output) || std::filesystem::is_other(output, ignored)) {
        throw Error(fmt::format("The weights cannot be written to {}.", quote(path.string())),
                    "they go beside the output, and that name is not free.", "choose another name.");
    }
    return path;
}

bool is_encrypted(const Blob& blob) { return blob.container.value().metadata.encrypted; }

Bundle require_bundle(const BlobFile& file, const std::filesystem::path& path) {
    auto bundle = file.own_bundle();
    return bundle ? std::move(*bundle)
                  : throw Error(fmt::format("{} is not a bundle.", quote(path.string())), {},
                                "name a file that `opennpu bundle` has made.");
}

}  // namespace

std::size_t BundleBuilder::add(Blob blob, const std::string& name, bool is_from_portable, bool means_its_shape) {
    if (const std::string why = why_no_member(blob, blobs_); !why.empty()) {
        throw no_member(name, why);
    }
    const std::string ports = ports_text(blob.model);
    const std::size_t shape = std::ranges::find(shapes_, ports, &Shape::ports) - shapes_.begin();
    if (shape == shapes_.size()) {
        if (!shapes_.empty() && !means_its_shape) {
            throw other_ports(name, ports, shapes_[0].ports);
        }
        shapes_.push_back({ports, blob.model.inputs, name});
    }
    shapes_[shape].is_meant = shapes_[shape].is_meant || means_its_shape;
    blob.verify();
    const Metadata& metadata = blob.container->metadata;
    const bool can_verify_weights = blob.provenance() != nullptr && blob.provenance()->weights_checksum != 0;
    bundle_.members.push_back({.requirements = Requirements::of(metadata, blob.descriptor, metadata.openvino).text(),
                               .takes_portable_weights = is_from_portable && can_verify_weights,
                               .shape = shape,
                               .needs = Descriptor::parse(blob.descriptor)});
    member_parts_.push_back(blob.bytes.slice(0, blob.payload_size));
    member_parts_.push_back(blob.bytes.slice(blob.payload_size, blob.bytes.size() - blob.payload_size));
    blobs_.push_back(std::move(blob));
    return shape;
}

void BundleBuilder::require_meant_shapes() const {
    const auto meant = std::ranges::find_if(shapes_, &Shape::is_meant);
    const Shape& first = meant != shapes_.end() ? *meant : shapes_.at(0);
    for (const Shape& shape : shapes_) {
        // OPENNPU_SHAPE tells shapes apart by their inputs' sizes alone.
        const auto is_twin = [&](const Shape& other) { return shapes_text(other.inputs) == shapes_text(shape.inputs); };
        if (&shape != &first && (!shape.is_meant || std::ranges::count_if(shapes_, is_twin) > 1)) {
            throw other_ports(shape.first_name, shape.ports, first.ports);
        }
    }
    if (bundle_.portable && portable_xmls_.size() != shapes_.size()) {
        throw Error("The bundle was not written.", "its portable model lacks one of the members' shapes.",
                    "compile all shapes in one `compile --portable`, each with --shapes.");
    }
}

void BundleBuilder::require_same_model(std::uint64_t fingerprint, const std::string& name) {
    const std::string summary = fmt::format("{} cannot be a member of this bundle.", quote(name));
    if (fingerprint != 0 && fingerprint_ != 0 && fingerprint != fingerprint_) {
        throw Error(summary,
                    fmt::format("it is of another model, or of other weights: its fingerprint is {}, and {} has {}.",
                                fingerprint_text(fingerprint), quote(first_name_), fingerprint_text(fingerprint_)),
                    "compile every member from one model, with one release of OpenVINO.");
    }
    if (!first_name_.empty() && (fingerprint == 0 || fingerprint_ == 0) && !assumes_same_model_) {
        throw Error(summary,
                    fmt::format("{} has no fingerprint, so nothing shows that the members are of one model.",
                                quote(fingerprint == 0 ? name : first_name_)),
                    "compile it again with OpenNPU. If you know that the model is the same, pass --assume-same-model, "
                    "or assume_same_model=True in Python.");
    }
    if (first_name_.empty() || (fingerprint_ == 0 && fingerprint != 0)) {
        std::tie(fingerprint_, first_name_) = std::tie(fingerprint, name);
    }
}

void BundleBuilder::add_compiled(const std::filesystem::path& path, const std::string& name) {
    Blob blob = files_.emplace_back(path).read().front();
    require_same_model(blob.fingerprint(), name);
    add(std::move(blob), name, /*is_from_portable=*/true, /*means_its_shape=*/true);
}

void BundleBuilder::add_file(const std::filesystem::path& path) {
    const BlobFile& file = files_.emplace_back(path);
    file.require_compiled();
    const Bundle other = file.bundle_kind() != nullptr ? require_bundle(file, path) : Bundle();
    other.verify(file.bytes());
    if (other.portable && bundle_.portable) {
        throw Error(fmt::format("{} was refused.", quote(path.string())), "a bundle has one portable model at most.",
                    "take its members out with --extract.");
    }
    if (other.portable) {
        bundle_.portable = other.portable;
        portable_weights_ = other.portable->weights.in(file.bytes());
    }
    const std::vector<Blob> blobs = file.read();
    for (std::size_t index = 0; index < blobs.size(); ++index) {
        const std::size_t shape =
            add(blobs[index], path.string(), blobs[index].has_weights_beside_it, !other.shapes.empty());
        if (other.portable) {
            portable_xmls_.emplace(shape, other.portable->xmls[other.members[index].shape].in(file.bytes()));
        }
    }
    require_same_model(fingerprint_in(file, blobs), path.string());
}

void BundleBuilder::set_portable(const std::vector<std::string>& xmls, const std::filesystem::path& weights,
                                 OptionTexts cure_options) {
    cure_options.merge(common_options(blobs_));
    bundle_.portable = PortableModel{std::move(cure_options)};
    for (const std::string& xml : xmls) {
        portable_xmls_.emplace(portable_xmls_.size(), keep(xml));
    }
    portable_weights_ = Source(weights_file_ = open_file(weights, "The portable model's weights"));
}

void BundleBuilder::encrypt(const Cipher& cipher) {
    const auto encrypted = [&](const Source& plain) {
        const Source result = plain.size() == 0 ? plain : keep(cipher(plain.read(0, plain.size())));
        if (result.size() == 0 && plain.size() != 0) {
            throw Error("The bundle was not written.", "the cipher returned nothing.",
                        "have it return the ciphertext.");
        }
        return result;
    };
    if (!blobs_.empty() && std::all_of(blobs_.begin(), blobs_.end(), is_encrypted) &&
        (!bundle_.portable || bundle_.portable->encrypted)) {
        throw Error("The bundle was not written.", "all of it is encrypted already, so it would keep its old key.",
                    "encrypt the bundle from before its encryption, or pass no cipher.");
    }
    for (std::size_t index = 0; index < blobs_.size(); ++index) {
        Container& container = blobs_[index].container.value();
        if (std::exchange(container.metadata.encrypted, true)) {
            continue;
        }
        const Source& payload = member_parts_[2 * index] = encrypted(member_parts_[2 * index]);
        container.payload_size = payload.size();
        container.metadata.version = std::max(container.metadata.version, kWrittenMetadata);
        // An encrypted payload cannot be read, so its facts move into the trailer. A descriptor that we have rebuilt
        // stays out of it, since it would pass for the compiler's own there. The bundle's index still has it.
        if (!blobs_[index].descriptor.ends_with(Descriptor::kRebuiltMark)) {
            container.metadata.descriptor = blobs_[index].descriptor;
        }
        container.provenance =
            container.provenance.value_or(Provenance{.writer = "another plugin", .model = blobs_[index].model});
        container.provenance->version = container.provenance->needed_version();
        container.provenance->payload_checksum = payload.checksum();
        member_parts_[2 * index + 1] = keep(container.trailer());
    }
    if (bundle_.portable && !std::exchange(bundle_.portable->encrypted, true)) {
        for (auto& [shape, xml] : portable_xmls_) {
            xml = encrypted(xml);
        }
        portable_weights_ = encrypted(portable_weights_);
    }
}

void BundleBuilder::write(const std::filesystem::path& path) {
    OutputFiles files;
    write(path, files);
    files.publish();
}

std::filesystem::path BundleBuilder::write(const std::filesystem::path& path, OutputFiles& files) {
    if (blobs_.empty()) {
        throw Error("There is nothing to bundle.", {}, "name at least one blob.");
    }
    require_meant_shapes();
    const bool first_is_encrypted = bundle_.portable ? bundle_.portable->encrypted : is_encrypted(blobs_[0]);
    if (std::ranges::count(blobs_, !first_is_encrypted, is_encrypted) != 0) {
        throw Error("The bundle was not written.",
                    "only some of its parts are encrypted, and the others would give the model away.",
                    "pass the same cipher to `opennpu.bundle` in Python, which encrypts the rest.");
    }
    for (std::size_t index = 0; index < blobs_.size(); ++index) {
        BundleMember& member = bundle_.members[index];
        member.takes_portable_weights = member.takes_portable_weights && bundle_.portable;
        if (bundle_.portable && blobs_[index].is_weightless && !member.takes_portable_weights) {
            throw Error("The bundle was not written.",
                        fmt::format("member {} is weightless, and its weights are not the portable model's.", index),
                        "compile that blob with its weights, or all of them in one `compile --portable`.");
        }
    }
    std::vector<Source> parts = member_parts_;
    for (const auto& [shape, xml] : portable_xmls_) {
        parts.push_back(xml);
    }
    parts.push_back(portable_weights_);
    for (const Shape& shape : shapes_.size() > 1 ? std::span(shapes_) : std::span<Shape>()) {
        bundle_.shapes.push_back(shape.inputs);
    }
    std::filesystem::path readable = files.add(path, [&](std::ostream& out) { bundle_.write(out, parts); });
    files_.clear();  // The output may be one of them, and Windows replaces no file that is open.
    return readable;
}

std::optional<std::filesystem::path> extract_member(const std::filesystem::path& bundle, const std::string& member,
                                                    const std::string& shape, const std::filesystem::path& output) {
    const BlobFile file(bundle);
    const Bundle index = require_bundle(file, bundle);
    OutputFiles files;
    const auto add = [&](const std::filesystem::path& path, const std::vector<Extent>& extents) {
        if (std::error_code ignored; std::filesystem::equivalent(path, bundle, ignored)) {
            throw Error(fmt::format("{} would be overwritten.", quote(path.string())), "it is the bundle.",
                        "choose another name.");
        }
        files.add(path, [&](std::ostream& out) {
            for (const Extent& extent : extents) {
                extent.require(extent.in(file.bytes()).checksum());
                extent.in(file.bytes()).write_to(out);
            }
        });
    };
    const auto number = parse_integer<std::size_t>(member);
    const BundleMember* blob = number && *number < index.members.size() ? &index.members[*number] : nullptr;
    if (blob == nullptr && (member != kPortableMember || !index.portable)) {
        throw Error(fmt::format("The bundle has no member {}.", quote(member)),
                    fmt::format("it has 0 to {}{}.", index.members.size() - 1, index.portable ? ", and portable" : ""),
                    "`opennpu inspect` lists them.");
    }
    if (blob == nullptr && output.extension() != ".xml") {
        throw Error(fmt::format("{} was refused.", quote(output.string())), "the portable model is an IR.",
                    "end its name with .xml.");
    }
    // A weightless member refers to offsets in the bundle's weights, so those are written too. The original model's
    // weights would give wrong results.
    std::optional<std::filesystem::path> weights;
    if (blob == nullptr || blob->takes_portable_weights) {
        add(weights.emplace(place_for_weights(output, index.portable.value())), {index.portable->weights});
    }
    add(output, blob != nullptr ? std::vector{blob->payload, blob->trailer}
                                : std::vector{index.portable->xmls[index.shape_named(shape)]});
    files.publish();
    return weights;
}

}  // namespace opennpu
