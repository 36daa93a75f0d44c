#include "plugin/import_export/given_weights.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <openvino/frontend/manager.hpp>
#include <openvino/runtime/core.hpp>

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "openvino/model/original_weights.hpp"
#include "os/files.hpp"

namespace opennpu {
namespace {

constexpr const char* kSameWeightsHint = "pass the very weights that the blob was compiled from.";

std::shared_ptr<const ov::Model> read_onnx(const std::filesystem::path& path) {
    open_file(path, "The file of weights");
    const std::string summary = fmt::format("The weights in {} cannot be read.", quote(path.string()));
    try {
        // The ONNX reader is asked first, since the core would go on to other readers, which complain on standard
        // error.
        ov::frontend::FrontEndManager readers;
        if (!readers.load_by_framework("onnx")->supported(path.string())) {
            throw Error(summary, "it is no ONNX model.", kSameWeightsHint);
        }
        return ov::Core().read_model(path.string());
    } catch (const ov::Exception& error) {
        throw Error(summary, message_of(error), kSameWeightsHint);
    }
}

}  // namespace

Error wrong_weights(const std::string& why) { return Error("The weights are not this blob's.", why, kSameWeightsHint); }

WeightsRecord record_weights(const ov::Model& model, const WeightChecksums& skipped) {
    WeightsRecord record{.unplaced = unplaced_weights_of(model)};
    WeightChecksums checksums;
    for (const auto& [offset, bytes] : original_weights_of(model)) {
        if (!skipped.contains(offset)) {
            record.ranges.push_back({offset, bytes.size()});
            checksums[offset] = checksum(bytes);
        }
    }
    record.checksum = checksum_of_weights(checksums);
    return record;
}

GivenWeights GivenWeights::in_model(const std::shared_ptr<const ov::Model>& model) {
    auto find = [all = original_weights_of(*model)](std::uint64_t offset, std::uint64_t size) {
        const auto found = all.find(offset);
        if (found == all.end() || found->second.size() != size) {
            throw wrong_weights(fmt::format(
                "the model has no constant of {} bytes that was read from offset {} of a file.", size, offset));
        }
        return Source(found->second);
    };
    return {std::move(find), model};
}

GivenWeights GivenWeights::in_bytes(const Source& file, std::string name) {
    return {[file, subject = std::move(name)](std::uint64_t offset, std::uint64_t size) {
        if (offset > file.size() || size > file.size() - offset) {
            throw wrong_weights(
                fmt::format("it reads {} bytes at offset {}, and {} has {}.", size, offset, subject, file.size()));
        }
        return file.slice(offset, size);
    }};
}

std::filesystem::path file_of_weights(std::filesystem::path path) {
    return to_lower(path.extension().string()) == ".xml" ? path.replace_extension(".bin") : path;
}

GivenWeights GivenWeights::in_file(const std::filesystem::path& path) {
    if (to_lower(path.extension().string()) == ".onnx") {
        return in_model(read_onnx(path));
    }
    if (path.empty()) {
        throw Error("The blob needs its weights.",
                    "it is weightless, as ENABLE_WEIGHTLESS or CACHE_MODE=optimize_size has asked.",
                    "pass the model's .bin or .onnx file as WEIGHTS_PATH, or the model as MODEL_PTR; or compile "
                    "without that option.");
    }
    const auto stream = std::make_shared<std::ifstream>(open_file(file_of_weights(path), "The file of weights"));
    // A `Source` does not own its stream, so this function holds it.
    return {[stream, in_stream = in_bytes(Source(*stream), quote(path.string())).find](
                std::uint64_t offset, std::uint64_t size) { return in_stream(offset, size); }};
}

void GivenWeights::require_same_as(const WeightsRecord& recorded) const {
    WeightChecksums checksums;
    for (const auto& range : recorded.ranges) {
        checksums[range.offset] = find(range.offset, range.size).checksum();
    }
    if (const std::uint64_t actual = checksum_of_weights(checksums); actual != recorded.checksum) {
        throw wrong_weights(fmt::format("they have the checksum {:016x}, and the blob's model had {:016x}.", actual,
                                        recorded.checksum));
    }
    if (!model || recorded.unplaced.empty()) {
        return;
    }
    // Pre-processing only adds constants to a model and cutting only removes some, so either set may contain the other.
    // If neither does, a constant has changed, as it does in training.
    const std::vector<std::uint64_t> given = unplaced_weights_of(*model);
    if (!std::ranges::includes(given, recorded.unplaced) && !std::ranges::includes(recorded.unplaced, given)) {
        throw wrong_weights("a constant that the model's own file holds is not what it was.");
    }
}

}  // namespace opennpu
