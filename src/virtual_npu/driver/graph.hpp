#pragma once

#include <mutex>

#include "formats/model_parts.hpp"
#include "formats/virtual_payload.hpp"
#include "level_zero/declarations/npu_extensions.hpp"
#include "virtual_npu/driver/context.hpp"
#include "virtual_npu/engine_client/runnable.hpp"

namespace opennpu::virtual_npu {

/// A payload that the driver has accepted, and the program that runs it once it is initialized. Thread-safe.
class VirtualGraph : public Object<ze::GraphHandle> {
public:
    /// Compiles a model or takes a payload, then checks it against the machine. Throws `Refusal`.
    VirtualGraph(VirtualContext& owner, const ze::GraphDesc& desc);

    const VirtualPayload& payload() const { return payload_; }
    /// The payload. From graph extension 1.6 on, one that the caller gave is the caller's own memory, even if that has
    /// been freed since. Intel's driver keeps only the pointer too (`getBlobContainerNative` in intel/linux-npu-driver,
    /// umd/level_zero_driver/source/ext/graph.cpp).
    Bytes binary() const { return bytes_.bytes; }
    bool was_compiled() const { return was_compiled_; }
    /// Whether `initialize` copies the weights out of the payload, so that the caller may free the payload afterwards.
    bool copies_weights() const { return !was_compiled_ && !is_in_place_; }
    /// Whether it was compiled to measure its layers.
    bool profiles() const;
    /// Call it when a profiling pool is made or destroyed. It throws `Refusal` if another thread is in it too, since
    /// Intel's driver keeps a graph's pools in a map with no lock (`profilingPools` in intel/linux-npu-driver,
    /// umd/level_zero_driver/source/ext/graph.cpp).
    void change_profiling_pools();

    std::size_t argument_count() const { return sizes_.size(); }
    /// The inputs come first, then the outputs. Throws `Refusal` if there is no such argument.
    const Port& argument(std::size_t index) const;
    bool is_input(std::size_t index) const { return index < payload_.model.inputs.size(); }
    std::size_t argument_size(std::size_t index) const { return sizes_[index]; }

    /// The values are shared by every list, and a command takes them as they are when it is appended.
    void set_argument(std::size_t index, const void* memory);
    std::vector<const void*> argument_values() const;

    /// Loads the weights. If that throws, `require_runnable` throws the same again.
    void initialize();
    /// Throws if the graph was never initialized, if its engine has been found dead since, or if a payload that it
    /// needs was freed.
    void require_runnable() const;

    /// Blocks for one inference. Returns the layer times if `profile` asks for them.
    std::vector<ze::LayerProfile> run(std::span<const MutableBytes> arguments, bool profile);

    const std::shared_ptr<VirtualContext> context;

private:
    void compile(const ze::GraphDesc& desc);
    void take_payload(const ze::GraphDesc& desc);
    void require_fit(const ModelParts& parts) const;
    std::shared_ptr<Runnable> loaded_program();
    void keep_failure(std::exception_ptr failure);

    VirtualPayload payload_;
    SharedBytes bytes_;
    /// The model's `tally_name`. Empty for an init graph, and if no tally is kept.
    std::string tally_name_;
    bool was_compiled_;
    bool is_in_place_ = false;
    /// Whether it plays release 1.8.0, which reads relocations from the caller's payload for as long as the graph
    /// lives.
    bool rereads_payload_ = false;
    /// Whether it runs in place in memory that is counted against the machine already.
    bool is_in_driver_memory_ = false;
    std::atomic<bool> is_changing_pools_ = false;
    std::vector<std::size_t> sizes_;
    std::atomic<bool> runnable_ = false;

    mutable std::mutex mutex_;
    std::vector<const void*> values_;
    /// Why the graph is not runnable, if an attempt to load or run it has failed.
    std::exception_ptr failure_;
    /// The claim on the machine's memory, from the loading of the weights until the graph is destroyed.
    std::shared_ptr<void> weights_;
    /// The bytes that the program reads: `bytes_` itself, or a copy if the caller may free those.
    SharedBytes loaded_;
    std::shared_ptr<Runnable> program_;
};

/// The functions of the graph and profiling extensions. A real driver's table ends with the last slot of its version.
/// These have every slot, and a function refuses a machine whose version lacks it.
extern const ze::GraphTable kGraphTable;
extern const ze::ProfilingTable kProfilingTable;

}  // namespace opennpu::virtual_npu
