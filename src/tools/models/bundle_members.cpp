#include "tools/models/bundle_members.hpp"

#include "tools/blobs/bundle_builder.hpp"

namespace opennpu::cli {

void MemberFile::write(CompileTarget& target, const WriteContents& export_blob) {
    std::filesystem::resize_file(path(), 0);
    file_.append(export_blob);
    const Blob blob = BlobFile(path()).read().front();
    Container container = blob.container.value();
    Provenance& provenance = container.provenance.value();
    provenance.identity.fingerprint = fingerprint_;
    provenance.report = target.cures;
    provenance.version = provenance.needed_version();
    std::filesystem::resize_file(path(), container.payload_size);
    file_.append([&](std::ostream& out) { out << container.trailer(); });
    is_weightless_ = blob.is_weightless;
    weights_checksum_ = provenance.weights_checksum;
    target.estimate_ms = blob.estimate_ms;
    target.size = std::filesystem::file_size(path());
}

std::filesystem::path add_bundle(OutputFiles& files, const std::vector<CompileTarget>& targets,
                                 const std::vector<std::optional<MemberFile>>& members, const PortableStore& portable,
                                 const OptionTexts& cure_options) {
    BundleBuilder builder;
    std::vector<std::string> xmls;
    std::optional<std::size_t> last_shape;
    for (std::size_t index = 0; index < targets.size(); ++index) {
        const CompileTarget& target = targets[index];
        if (!members[index]) {
            continue;
        }
        builder.add_compiled(members[index]->path(), "the blob for " + target.profile + target.platform);
        if (std::exchange(last_shape, target.shape) != target.shape && !portable.xmls().empty()) {
            xmls.push_back(portable.xmls()[target.shape]);
        }
    }
    if (builder.blobs().empty()) {
        return {};
    }
    if (!xmls.empty()) {
        builder.set_portable(xmls, portable.weights_file(), cure_options);
    }
    return builder.write(targets[0].output, files);
}

}  // namespace opennpu::cli
