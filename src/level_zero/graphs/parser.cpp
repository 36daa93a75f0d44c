#include "level_zero/graphs/parser.hpp"

#include <fmt/format.h>

#include "formats/payload.hpp"
#include "os/page_buffer.hpp"

namespace opennpu {
namespace {

/// Driver 1.32 answers INVALID_NATIVE_BINARY for a payload that it refuses (intel/linux-npu-driver,
/// umd/level_zero_driver/source/ext/elf_parser.cpp). Earlier ones use several codes.
bool means_bad_payload(ze::Result result) {
    return result == ze::Result::InvalidNativeBinary || result == ze::Result::UnsupportedVersion ||
           result == ze::Result::InvalidArgument || result == ze::Result::LinkFailure;
}

Artifact parse_payload(const std::shared_ptr<Context>& context, SharedBytes payload, std::string descriptor) {
    if (descriptor.empty()) {
        descriptor = descriptor_of_payload(Source(payload.bytes));
    }
    ze::GraphDesc desc;
    desc.data = payload.bytes.data();
    desc.size = payload.bytes.size();
    desc.flags = is_used_in_place(*context, payload.bytes) ? ze::GraphDesc::kPersistentInput : 0;
    try {
        return {std::make_shared<Graph>(context, desc, std::move(payload)), {}, descriptor};
    } catch (const DriverError& error) {
        if (!means_bad_payload(error.result())) {
            throw;
        }
        const Judgement judgement = judge(descriptor, context->device().facts());
        if (judgement.verdict == Verdict::Unsupported) {
            throw unusable_blob(
                Error(error.kind(), "The blob does not fit this NPU.", judgement.detail(), judgement.hint()));
        }
        throw unusable_blob(
            Error(error.kind(), "The NPU driver refused the blob.", error.detail(), "compile the model again."));
    }
}

}  // namespace

Error unusable_blob(const Error& cause) {
    std::string_view summary = cause.summary();
    summary.remove_suffix(summary.ends_with('.') ? 1 : 0);
    const ErrorKind kind = cause.kind() == ErrorKind::Refused ? ErrorKind::UnusableBlob : cause.kind();
    return Error(kind, fmt::format("{} ({}).", summary, describe_result(ze::Result::InvalidNativeBinary)),
                 cause.detail(), cause.hint());
}

bool is_used_in_place(Context& context, Bytes payload) {
    // A driver without user pointers could use a payload in its own memory. But on Meteor Lake it would still copy the
    // weights, and say that it had not (`readInternal` in intel/linux-npu-driver,
    // umd/level_zero_driver/source/ext/elf_parser.cpp).
    return context.device().has(GraphFeature::PayloadInPlace) && context.memory().can_import() &&
           is_page_aligned(payload);
}

Artifact parse_graphs(const std::shared_ptr<Context>& context, Artifact payloads) {
    Artifact main = parse_payload(context, std::move(payloads.payload), std::move(payloads.descriptor));
    for (Artifact& init : payloads.inits) {
        main.inits.push_back(parse_payload(context, std::move(init.payload), main.descriptor));
    }
    return main;
}

}  // namespace opennpu
