#include "tools/blobs/blob_file.hpp"

#include <fmt/format.h>

#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/xml.hpp"
#include "formats/ep_context.hpp"
#include "formats/foreign_bundle.hpp"
#include "os/files.hpp"

namespace opennpu {
namespace {

/// The size of the line of XML and the padding that OpenVINO's cache puts in front of a blob, or 0 if there is none.
/// OpenVINO writes them in src/inference/src/dev/compilation_context.cpp.
std::uint64_t cache_header_size(const Source& file) {
    constexpr std::uint64_t kLongestHeader = 8192;
    const std::string start = file.read(0, std::min(file.size(), kLongestHeader));
    const std::size_t line_end = start.find('\n');
    const std::string line = start.substr(0, line_end);
    if (!line.starts_with('<') || line_end == std::string::npos || select_in_xml(line, "/compiled_blob").empty()) {
        return 0;
    }
    const std::vector<std::string> given = select_in_xml(line, "/compiled_blob/@header_size_alignment");
    const std::uint32_t alignment = given.empty() ? 0 : parse_integer<std::uint32_t>(given[0]).value_or(0);
    return std::min(file.size(), round_up(line_end + 1, std::max(alignment, 1U)));
}

}  // namespace

BlobFile::BlobFile(const std::filesystem::path& path)
    : path_(path), stream_(open_file(path, "The blob")), blob_(stream_), size_(blob_.size()) {
    // An encrypted blob may start with any bytes, so one that ends with our metadata or our seal is not tried as ONNX.
    if (blob_.starts_with(kOnnxStart) && !blob_.ends_with(kContainerMagic) && !blob_.ends_with(kSealMagic)) {
        onnx_model_ = map_file(path, "The model");
    }
    const std::uint64_t header = cache_header_size(blob_);
    blob_ = blob_.slice(header, size_ - header);
}

std::optional<NpuwSeal> BlobFile::seal() const { return is_npuw_blob(blob_) ? NpuwSeal::read(blob_) : std::nullopt; }

const char* BlobFile::bundle_kind() const {
    if (is_bundle(blob_)) {
        return "OpenNPU";
    }
    if (is_npuw_blob(blob_)) {
        return "NPUW";
    }
    if (is_hetero_blob(blob_)) {
        return "HETERO";
    }
    return is_context_binary(blob_) || !read_ep_contexts(onnx_model_.bytes).empty() ? "EPContext" : nullptr;
}

bool BlobFile::looks_like_npu() const {
    if (blob_.ends_with(kContainerMagic) || starts_with_payload() || is_npuw_blob(blob_) || is_bundle(blob_)) {
        return true;
    }
    try {
        return bundle_kind() != nullptr && (is_uncompiled() || !sources().empty());
    } catch (const Error&) {  // Many files start like ONNX by chance, so that alone does not make it a damaged model.
        return is_hetero_blob(blob_) || is_context_binary(blob_) || path_.extension() == ".onnx";
    }
}

const BlobFile::Contexts& BlobFile::contexts() const {
    if (contexts_) {
        return *contexts_;
    }
    Contexts found;
    std::set<std::string> seen;
    for (const EpContext& context : read_ep_contexts(onnx_model_.bytes)) {
        const auto* name = std::get_if<std::string>(&context);
        if (name != nullptr && !seen.insert(*name).second) {
            continue;
        }
        const std::filesystem::path file = name != nullptr ? path_.parent_path() / *name : std::filesystem::path();
        const Source bytes =
            name != nullptr ? Source(others_.emplace_back(open_beside_model(file))) : std::get<Source>(context);
        if (starts_as_ir(bytes)) {
            found.models.push_back(WrappedIr::read(bytes, file));
        } else {
            found.compiled.push_back(bytes);
        }
    }
    return contexts_.emplace(std::move(found));
}

void BlobFile::require_compiled() const {
    if (is_uncompiled()) {
        throw Error(ErrorKind::UnsupportedFormat, fmt::format("{} is a model, and not a blob.", quote(path_.string())),
                    wrapped_models()[0].note(), "give the IR's .xml to `opennpu run` or `opennpu compile`.");
    }
}

std::string_view BlobFile::compatibility_info() const { return read_compatibility_info(onnx_model_.bytes); }

std::vector<Source> BlobFile::sources() const {
    if (bundle_kind() == nullptr) {
        return {blob_};
    }
    require_compiled();
    if (contexts().compiled.empty()) {
        return members_of(blob_);
    }
    std::vector<Source> members;
    for (const Source& context : contexts().compiled) {
        const std::vector<Source> found = members_of(context);
        if (found.empty()) {
            throw Error(ErrorKind::UnsupportedFormat, "A context of this model is not supported.",
                        "it holds no NPU blob.", "copy its file again, or compile the model for NPU.");
        }
        members.insert(members.end(), found.begin(), found.end());
    }
    return members;
}

std::vector<Blob> BlobFile::read() const {
    std::vector<Blob> blobs;
    if (const auto bundle = own_bundle()) {
        for (const BundleMember& member : bundle->members) {
            blobs.push_back(Blob::read(member.in(blob_), /*may_be_bare=*/false));
            blobs.back().has_weights_beside_it = member.takes_portable_weights;
        }
        return blobs;
    }
    if (const auto sealed = seal(); sealed && sealed->encrypted) {
        throw Error(ErrorKind::UnsupportedFormat, "This NPUW file is not supported.", "it is encrypted.",
                    "use the blob from before its encryption.");
    }
    const bool may_be_bare = !is_cache_entry() && bundle_kind() == nullptr;
    for (const Source& source : sources()) {
        blobs.push_back(Blob::read(source, may_be_bare));
    }
    if (blobs.empty()) {
        throw Error(ErrorKind::UnsupportedFormat, fmt::format("This {} file is not supported.", bundle_kind()),
                    "it holds no NPU blob: it is for other devices, or encrypted.", "compile the model for NPU.");
    }
    return blobs;
}

std::uint64_t fingerprint_in(const BlobFile& file, const std::vector<Blob>& blobs) {
    if (const auto seal = file.seal()) {
        return seal->identity.fingerprint;
    }
    if (blobs.size() + file.wrapped_models().size() > 1 && !is_bundle(file.bytes())) {
        return 0;
    }
    const auto known = std::ranges::find_if(blobs, [](const Blob& blob) { return blob.fingerprint() != 0; });
    return known != blobs.end() ? known->fingerprint() : 0;
}

}  // namespace opennpu
