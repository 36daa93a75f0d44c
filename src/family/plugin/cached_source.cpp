#include "family/plugin/cached_source.hpp"

#include <fmt/core.h>

#include <openvino/runtime/core.hpp>

#include "core/base/checksum.hpp"
#include "core/base/file_stamps.hpp"
#include "core/base/files.hpp"
#include "core/blob/source.hpp"
#include "family/config/option_table.hpp"
#include "family/model/constant_nodes.hpp"
#include "family/model/fingerprint.hpp"
#include "family/model/ports.hpp"
#include "family/plugin/cache_key.hpp"

namespace opennpu {
namespace {

using Files = std::vector<std::filesystem::path>;

Files ir_files(const std::filesystem::path& weights) {
    return {std::filesystem::path(weights).replace_extension(".xml"), weights};
}

std::uint64_t checksum_of_files(const Files& files) {
    ByteWriter checksums;
    for (const std::filesystem::path& file : files) {
        std::ifstream stream = open_file(file, "The file of weights");
        checksums.number<std::uint64_t>(Source(stream).checksum());
    }
    return checksum(as_bytes(checksums.data()));
}

/// OpenVINO does not tell a plugin a model's files, but its readers map those that hold weights.
SourceRecord record_source(const ov::Model& model) {
    std::vector<const void*> addresses;
    for (const auto& constant : constants_in(model)) {
        addresses.push_back(constant->get_data_ptr());
    }
    const Files files = files_mapped_at(std::move(addresses));
    if (model.has_rt_info("version")) {  // Only the reader of IR sets it.
        return {.is_ir = true, .stamp = files.size() == 1 ? stamp_of(ir_files(files[0])) : 0};
    }
    return {.files = {files.begin(), files.end()}, .stamp = stamp_of(files), .checksum = checksum_of_files(files)};
}

void require_same_model(const ModelIdentity& entry, const std::vector<Port>& inputs, const ov::Model& model) {
    const auto is_alike = [](const Port& one, const Port& other) {
        return one.shape == other.shape && one.tensor_names == other.tensor_names;
    };
    const std::vector<Port> wanted = describe_ports(model.inputs());
    if (fingerprint_of(model) != entry.fingerprint ||
        (!inputs.empty() && !std::equal(inputs.begin(), inputs.end(), wanted.begin(), wanted.end(), is_alike))) {
        throw stale_entry("it is of another model, or of other weights.");
    }
}

}  // namespace

ModelIdentity identify(const ov::Model& model, const Config& config) {
    const bool is_cached = !config.get<std::string>(Key("CACHE_DIR")).empty();
    return {.fingerprint = fingerprint_of(model), .source = is_cached ? record_source(model) : SourceRecord()};
}

void require_same_source(const ModelIdentity& entry, const std::vector<Port>& inputs,
                         const std::shared_ptr<const ov::Model>& wanted, const Config& config) {
    if (entry.fingerprint == 0) {
        throw stale_entry("it does not say which model it is of.");
    }
    if (wanted) {
        require_same_model(entry, inputs, *wanted);
        return;
    }
    const SourceRecord& source = entry.source;
    const auto& weights = config.get<std::string>(Key("WEIGHTS_PATH"));
    const Files files = source.is_ir ? ir_files(weights) : Files(source.files.begin(), source.files.end());
    // Without its files an IR came as text and a tensor, all of which the core has put into the entry's name.
    if (std::error_code ignored; files.empty() || (source.is_ir && !std::filesystem::exists(files[0], ignored)) ||
                                 (source.stamp != 0 && source.stamp == stamp_of(files))) {
        return;
    }
    if (!source.is_ir) {
        if (checksum_of_files(files) != source.checksum) {
            throw stale_entry("the file of its weights has changed.");
        }
        return;
    }
    try {
        require_same_model(entry, inputs, *ov::Core().read_model(files[0].string(), weights));
    } catch (const ov::Exception& error) {
        throw stale_entry("its model cannot be read to be compared: " + message_of(error));
    }
}

}  // namespace opennpu
