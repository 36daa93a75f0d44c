#include "plugin/cache/cached_source.hpp"

#include <openvino/runtime/core.hpp>

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "formats/source.hpp"
#include "openvino/model/constant_nodes.hpp"
#include "openvino/model/fingerprint.hpp"
#include "openvino/model/original_weights.hpp"
#include "openvino/model/ports.hpp"
#include "os/file_system.hpp"
#include "os/files.hpp"
#include "plugin/cache/cache_key.hpp"
#include "plugin/properties/option_table.hpp"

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

/// Records which files hold a model's weights, so that a later cache hit notices when they change. OpenVINO's core
/// passes a compile only the model, and no path (compile_model_and_cache in src/inference/src/dev/core_impl.cpp). But
/// its readers map the files of weights, so this process's mappings at the constants' addresses name them.
SourceRecord record_source(const ov::Model& model) {
    std::vector<const void*> addresses;
    for (const auto& constant : constants_in(model)) {
        addresses.push_back(constant->get_data_ptr());
    }
    const Files files = files_mapped_at(std::move(addresses));
    if (model.has_rt_info("version")) {  // Only the reader of IR sets it.
        return {.kind = SourceTracing::Ir, .stamp = files.size() == 1 ? stamp_of(ir_files(files[0])) : 0};
    }
    if (files.empty() && has_weights_in_another_file(model)) {
        return {.kind = SourceTracing::Untraceable};
    }
    return {.files = {files.begin(), files.end()}, .stamp = stamp_of(files), .checksum = checksum_of_files(files)};
}

std::uint64_t checksum_of_inputs(const ov::Model& model) {
    ByteWriter all;
    for (const Port& input : describe_ports(model.inputs())) {
        all.text(input.shape_text());
        all.text(join(input.tensor_names, " "));
    }
    return checksum(as_bytes(all.data()));
}

void require_same_model(const ModelIdentity& entry, const ov::Model& model) {
    if (checksum_of_inputs(model) != entry.inputs_checksum || fingerprint_of(model) != entry.fingerprint) {
        throw stale_entry("it is of another model, or of other weights.");
    }
}

}  // namespace

ModelIdentity identify(const ov::Model& model, const Config& config) {
    const bool is_cached = !config.get<std::string>(Key("CACHE_DIR")).empty();
    return {.fingerprint = fingerprint_of(model),
            .inputs_checksum = checksum_of_inputs(model),
            .source = is_cached ? record_source(model) : SourceRecord()};
}

void require_same_source(const ModelIdentity& entry, const std::shared_ptr<const ov::Model>& wanted,
                         const Config& config) {
    if (entry.fingerprint == 0) {
        throw stale_entry("it does not say which model it is of.");
    }
    if (wanted) {
        require_same_model(entry, *wanted);
        return;
    }
    const SourceRecord& source = entry.source;
    if (source.kind == SourceTracing::Untraceable) {
        throw stale_entry(
            "the file of its weights is not known, as with ENABLE_MMAP=NO. Pass the result of read_model.");
    }
    const bool is_ir = source.kind == SourceTracing::Ir;
    const auto& weights = config.get<std::string>(Key("WEIGHTS_PATH"));
    const Files files = is_ir ? ir_files(weights) : Files(source.files.begin(), source.files.end());
    // An IR without files was passed as text and a tensor, and the core has hashed both into the entry's name.
    if (files.empty() || (is_ir && !is_present(files[0])) || (source.stamp != 0 && source.stamp == stamp_of(files))) {
        return;
    }
    if (!is_ir) {
        if (checksum_of_files(files) != source.checksum) {
            throw stale_entry("the file of its weights has changed.");
        }
        return;
    }
    try {
        require_same_model(entry, *ov::Core().read_model(files[0].string(), weights));
    } catch (const ov::Exception& error) {
        throw stale_entry("its model cannot be read to be compared: " + message_of(error));
    }
}

}  // namespace opennpu
