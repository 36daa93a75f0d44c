#include "core/graph/parser.hpp"

#include <fmt/format.h>

#include "core/base/page_buffer.hpp"
#include "core/blob/payload.hpp"

namespace opennpu {
namespace {

/// Drivers before 1.32 had no one code for this.
bool means_bad_payload(ze::Result result) {
    return result == ze::Result::InvalidNativeBinary || result == ze::Result::UnsupportedVersion ||
           result == ze::Result::InvalidArgument;
}

}  // namespace

Error unusable_blob(const Error& cause) {
    std::string_view summary = cause.summary();
    summary.remove_suffix(summary.ends_with('.') ? 1 : 0);
    return Error(fmt::format("{} ({}).", summary, describe_result(ze::Result::InvalidNativeBinary)), cause.detail(),
                 cause.hint());
}

bool is_used_in_place(const Device& device, Bytes payload) { return device.has_graph(14) && is_page_aligned(payload); }

Artifact parse_payload(const std::shared_ptr<Context>& context, SharedBytes payload, std::string descriptor) {
    if (descriptor.empty()) {
        descriptor = descriptor_of_payload(Source(payload.bytes));
    }
    ze::GraphDesc desc;
    desc.data = payload.bytes.data();
    desc.size = payload.bytes.size();
    desc.flags = is_used_in_place(context->device(), payload.bytes) ? ze::GraphDesc::kPersistentInput : 0;
    try {
        auto graph = std::make_shared<Graph>(context, desc, payload.owner);
        return {std::move(graph), std::move(payload), std::move(descriptor)};
    } catch (const DriverError& error) {
        if (!means_bad_payload(error.result())) {
            throw;
        }
        const Judgement judgement = judge(descriptor, context->device().facts());
        if (judgement.verdict == Verdict::Unsupported) {
            throw unusable_blob(Error("The blob does not fit this NPU.", judgement.detail(), judgement.hint()));
        }
        throw unusable_blob(Error("The NPU driver refused the blob.", error.detail(), "compile the model again."));
    }
}

}  // namespace opennpu
