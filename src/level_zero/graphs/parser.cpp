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

/// Whether a payload should lie in driver memory. A driver that cannot import copies the weights out of any other
/// memory, so they would be held twice (intel/linux-npu-driver, umd/level_zero_driver/source/ext/graph.cpp).
bool needs_own_memory(Context& context) {
    return context.device().has(GraphFeature::PayloadInPlace) && !context.memory().can_import();
}

Artifact parse_payload(const std::shared_ptr<Context>& context, SharedBytes payload, std::string descriptor) {
    if (descriptor.empty()) {
        descriptor = descriptor_of_payload(Source(payload.bytes));
    }
    if (needs_own_memory(*context) && !is_used_in_place(*context, payload.bytes)) {
        const PayloadMemory copy(*context, payload.bytes.size());
        std::copy(payload.bytes.begin(), payload.bytes.end(), copy.bytes.begin());
        payload = copy.pages;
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
    return context.device().has(GraphFeature::PayloadInPlace) && is_page_aligned(payload) &&
           (context.memory().can_import() || context.memory().holding(payload).serial != 0);
}

PayloadMemory::PayloadMemory(Context& context, std::size_t size) {
    if (needs_own_memory(context)) {
        const Memory::Held memory = context.memory().allocate_shared(size, DeviceAccess::Reads);
        bytes = {memory.get(), size};
        pages = {{memory.get(), round_up(size, kPageSize)}, memory};
    } else {
        const auto buffer = std::make_shared<PageBuffer>(size);
        bytes = buffer->bytes();
        pages = {buffer->pages(), buffer};
    }
}

Artifact parse_graphs(const std::shared_ptr<Context>& context, Artifact payloads) {
    Artifact main = parse_payload(context, std::move(payloads.payload), std::move(payloads.descriptor));
    for (Artifact& init : payloads.inits) {
        main.inits.push_back(parse_payload(context, std::move(init.payload), main.descriptor));
    }
    return main;
}

}  // namespace opennpu
