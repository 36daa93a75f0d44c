#include "virtual_npu/driver/graph.hpp"

#include <numeric>
#include <thread>

#include "formats/architectures.hpp"
#include "formats/payload.hpp"
#include "os/mapped_memory.hpp"
#include "os/page_buffer.hpp"
#include "virtual_npu/compiler/compiler.hpp"
#include "virtual_npu/compiler/review.hpp"
#include "virtual_npu/engine_client/mishap_report.hpp"

namespace opennpu::virtual_npu {

namespace {

SharedBytes copy_of(Bytes bytes) {
    const auto copy = std::make_shared<SharedBuffer>(bytes.size());
    return {copy->write(0, bytes), copy};
}

}  // namespace

VirtualGraph::VirtualGraph(VirtualContext& owner, const ze::GraphDesc& desc)
    : context(share(owner)), was_compiled_(desc.format == ze::GraphFormat::Model) {
    const Machine& machine = *context->machine;
    const auto has = [&](std::uint32_t flag) { return (desc.flags & flag) != 0; };
    context->require_alive();
    if (has(ze::GraphDesc::kPersistentInput)) {
        machine.require(ze::kGraphExtension, {1, 13}, "A persistent payload");
    }
    if (has(ze::GraphDesc::kSecureCompile)) {
        machine.require(ze::kGraphExtension, {1, 17}, "A secure compile");
    }
    if (machine.traces()) {
        Json key;
        for_each_chained<ze::GraphInputHash>(desc.next, [&](const ze::GraphInputHash& given) { key = given.hash; });
        machine.trace("create_graph", {{"compile", was_compiled_},
                                       {"cache_key", key},
                                       {"bypass_cache", has(ze::GraphDesc::kBypassCache)},
                                       {"secure", has(ze::GraphDesc::kSecureCompile)},
                                       {"persistent", has(ze::GraphDesc::kPersistentInput)},
                                       {"address", reinterpret_cast<std::uintptr_t>(desc.data)}});
    }
    deref(desc.data);
    if (was_compiled_) {
        compile(desc);
    } else {
        machine.tallied("", [&] { take_payload(desc); });
    }
    const ModelParts parts{bytes_.bytes.subspan(payload_.xml_offset, payload_.xml_size),
                           bytes_.bytes.subspan(payload_.weights_offset(), payload_.weights_size)};
    tally_name_ = machine.tally.is_kept() && !is_init(payload_) ? tally_name_in(parts.xml) : "";
    machine.tallied(tally_name_, [&] { require_fit(parts); });
    machine.tally.note_acceptance(tally_name_);
    for (const auto* ports : {&payload_.model.inputs, &payload_.model.outputs}) {
        for (const Port& port : *ports) {
            sizes_.push_back(largest_byte_size(port));
        }
    }
    values_.resize(sizes_.size());
}

void VirtualGraph::require_fit(const ModelParts& parts) const {
    const Machine& machine = *context->machine;
    if (const Judgement judgement = judge(payload_.descriptor, machine.facts());
        judgement.verdict == Verdict::Unsupported) {
        throw Refusal(ze::Result::InvalidNativeBinary,
                      Error("The payload does not fit this device.", judgement.detail()));
    }
    try {
        if (!was_compiled_ && !is_init(payload_)) {
            enforce_loaded(machine, payload_, parts);
        }
    } catch (const Refusal&) {
        // A lost engine is no fault of the payload, so it keeps its own code.
        throw;
    } catch (const Error& error) {
        throw Refusal(ze::Result::InvalidNativeBinary, error);
    }
}

void VirtualGraph::compile(const ze::GraphDesc& desc) {
    const auto allocate = [&](std::size_t size) {
        const auto buffer = std::make_shared<SharedBuffer>(size);
        bytes_ = {buffer->pages().first(size), buffer};
        return buffer->pages().data();
    };
    VirtualCompiler(*context->machine)
        .compile({desc.data, desc.size}, desc.build_flags != nullptr ? desc.build_flags : "", vcl::WeightsPlace::Inside,
                 allocate);
    payload_ = VirtualPayload::read(Source(bytes_.bytes));
}

void VirtualGraph::take_payload(const ze::GraphDesc& desc) {
    // The versions of the graph extension from which Intel's driver may keep a pointer to the payload in place of a
    // copy, from which it no longer reads through that once the graph is initialized, and from which it runs a
    // persistent payload in place (intel/linux-npu-driver, umd/level_zero_driver/source/ext/graph.cpp and
    // elf_parser.cpp).
    constexpr Version kKeepsPointer{1, 6};
    constexpr Version kCopiesEverySection{1, 9};
    constexpr Version kReadsInPlace{1, 14};
    const Bytes given(desc.data, desc.size);
    const Source source(given);
    if (payload_kind(source) == PayloadKind::Elf) {
        // A blob that the real machine would take gets a code of its own. On that code, the plugin falls back to the
        // portable model of a bundle.
        const bool fits =
            judge(descriptor_of_payload(source), context->machine->profile.facts()).verdict == Verdict::Supported;
        throw Refusal(fits ? ze::Result::LinkFailure : ze::Result::InvalidNativeBinary,
                      "This is a real NPU blob, which a virtual NPU cannot run.");
    }
    try {
        payload_ = VirtualPayload::read(source);
        if (context->machine->profile.execute) {
            payload_.verify_body(source);
        }
    } catch (const Error& error) {
        throw Refusal(ze::Result::InvalidNativeBinary, error);
    }
    const bool persistent = (desc.flags & ze::GraphDesc::kPersistentInput) != 0;
    if (persistent && !is_page_aligned(given)) {
        throw Refusal(ze::Result::UnsupportedAlignment, "A persistent payload must be whole pages.");
    }
    const Profile& profile = context->machine->profile;
    const Version graphs = profile.extension(ze::kGraphExtension);
    const auto holder = context->find(given.data());
    is_in_place_ = persistent && graphs >= kReadsInPlace && (holder || profile.extension(ze::kSystemMemoryExtension));
    // On the first generation the weights may lie in a section that the SHAVE processors read, which Intel's driver
    // copies even out of a payload that it uses in place (`readInternal` in intel/linux-npu-driver,
    // umd/level_zero_driver/source/ext/elf_parser.cpp).
    is_in_driver_memory_ =
        is_in_place_ && holder && holder->claim && !architecture_like(profile.facts().platform).is_first_generation;
    rereads_payload_ = graphs >= kKeepsPointer && graphs < kCopiesEverySection;
    bytes_ = graphs < kKeepsPointer ? copy_of(given) : SharedBytes{given};
}

void VirtualGraph::change_profiling_pools() {
    const bool was_busy = is_changing_pools_.exchange(true);
    // The sleep widens the window, so that two racing threads really meet.
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    is_changing_pools_ = false;
    if (was_busy) {
        context->machine->trace("race", {{"on", "profiling pools"}});
        throw Refusal(ze::Result::Unknown,
                      "Two threads changed a graph's profiling pools at once. A driver has no lock there.");
    }
}

bool VirtualGraph::profiles() const { return payload_.model.has_option("PERF_COUNT", "YES"); }

const Port& VirtualGraph::argument(std::size_t index) const {
    const ModelSummary& model = payload_.model;
    if (index >= argument_count()) {
        throw Refusal(ze::Result::InvalidArgument, "The graph has no such argument.");
    }
    return is_input(index) ? model.inputs[index] : model.outputs[index - model.inputs.size()];
}

void VirtualGraph::set_argument(std::size_t index, const void* memory) {
    argument(index);
    const std::scoped_lock lock(mutex_);
    values_[index] = memory;
}

std::vector<const void*> VirtualGraph::argument_values() const {
    const std::scoped_lock lock(mutex_);
    return values_;
}

std::shared_ptr<Runnable> VirtualGraph::loaded_program() {
    const std::scoped_lock lock(mutex_);
    if (!weights_) {
        // An init graph of Intel's compiler has scratch memory about as large as the weights that it makes.
        const auto outputs = std::span(sizes_).subspan(payload_.model.inputs.size());
        const std::size_t scratch = is_init(payload_) ? std::reduce(outputs.begin(), outputs.end()) : 0;
        weights_ = Machine::claim_memory(context->machine, scratch + (is_in_driver_memory_ ? 0 : payload_.size()));
        context->machine->trace("load_weights", {});
    }
    if (loaded_.bytes.empty()) {
        loaded_ = is_in_place_ || bytes_.owner ? bytes_ : copy_of(bytes_.bytes);
    }
    if (!program_ && context->machine->profile.execute) {
        program_ = load_payload(payload_, loaded_.bytes, context->machine->profile.half_precision);
    }
    return program_;
}

void VirtualGraph::keep_failure(std::exception_ptr failure) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::move(failure);
    runnable_ = false;
}

void VirtualGraph::initialize() {
    context->require_alive();
    try {
        context->machine->tallied(tally_name_, [&] { loaded_program(); });
    } catch (const std::exception&) {
        // Intel's plugin ignores the result of this call, so the failure is kept for its first submit
        // (`initializeGraph` in openvinotoolkit/openvino,
        // src/plugins/intel_npu/src/compiler_adapter/src/ze_graph_ext_wrappers.cpp).
        keep_failure(std::current_exception());
        throw;
    }
    runnable_ = true;
}

void VirtualGraph::require_runnable() const {
    if (!runnable_) {
        const std::scoped_lock lock(mutex_);
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        throw Refusal(ze::Result::Uninitialized, "The graph has not been initialized.");
    }
    if (rereads_payload_) {
        auto* const start = const_cast<std::uint8_t*>(bytes_.bytes.data());
        const MutableBytes page(start - reinterpret_cast<std::uintptr_t>(start) % kPageSize, kPageSize);
        if (!is_mapped(page) || !Source(bytes_.bytes).starts_with(kVirtualMagic)) {
            throw Refusal(ze::Result::Unknown, "The payload was freed, and this driver reads it for each inference.");
        }
    }
}

std::vector<ze::LayerProfile> VirtualGraph::run(std::span<const MutableBytes> arguments, bool profile) {
    protocol::InferenceReport outcome;
    try {
        outcome = loaded_program()->run(arguments, profile);
    } catch (const Refusal& refusal) {
        if (refusal.code() == ze::Result::DeviceLost) {
            keep_failure(std::current_exception());
        }
        throw;
    }
    if (outcome.mishap) {
        report_mishap(*outcome.mishap);
    }
    if (const std::size_t first_output = payload_.model.inputs.size();
        context->machine->profile.faults.corrupt_output && !is_init(payload_) && first_output < arguments.size()) {
        constexpr std::uint8_t kNoise = 0x15;
        for (std::uint8_t& byte : arguments[first_output]) {
            byte ^= kNoise;
        }
    }
    return std::move(outcome.layers);
}

}  // namespace opennpu::virtual_npu
