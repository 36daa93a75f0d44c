#pragma once

#include <mutex>

#include "formats/model_parts.hpp"
#include "formats/virtual_payload.hpp"
#include "level_zero/declarations/npu_extensions.hpp"
#include "virtual_npu/driver/context.hpp"
#include "virtual_npu/engine_client/runnable.hpp"

namespace opennpu::virtual_npu {

/// A payload that the driver has accepted. Thread-safe.
class VirtualGraph : public Object<ze::GraphHandle> {
public:
    /// Compiles a model or takes a payload, then checks it against the machine. Throws `Refusal`.
    VirtualGraph(VirtualContext& owner, const ze::GraphDesc& desc);

    const VirtualPayload& payload() const { return payload_; }
    /// As in Intel's driver, this is the caller's own memory, whether or not it has been freed since.
    Bytes binary() const { return bytes_.bytes; }
    bool was_compiled() const { return was_compiled_; }
    /// Whether it copies the weights of a payload when it is initialized. The caller may free that afterwards.
    bool copies_weights() const { return !was_compiled_ && !is_in_place_; }
    bool profiles() const;
    /// Throws `Refusal` if another thread is doing the same.
    void change_profiling_pools();

    std::size_t argument_count() const { return sizes_.size(); }
    const Port& argument(std::size_t index) const;
    bool is_input(std::size_t index) const { return index < payload_.model.inputs.size(); }
    std::size_t argument_size(std::size_t index) const { return sizes_[index]; }

    /// The values are shared by every list, and a command takes them as they are when it is appended.
    void set_argument(std::size_t index, const void* memory);
    std::vector<std::uint8_t*> argument_values() const;

    void initialize();
    /// Throws `Refusal` unless it was initialized, and its engine has not been found dead since.
    void require_runnable() const;
    /// Frees the weights. The next inference loads them again.
    void evict();

    std::vector<ze::LayerProfile> run(std::span<std::uint8_t* const> buffers, bool profile);

    const std::shared_ptr<VirtualContext> context;

private:
    void compile(const ze::GraphDesc& desc);
    void take_payload(const ze::GraphDesc& desc);
    void require_fit(const ModelParts& parts) const;
    /// Runs `step`, and notes in the tally if it refuses the model.
    template <class Step>
    void tallied(Step step);
    std::shared_ptr<Runnable> loaded_program();
    void keep_failure(std::exception_ptr failure);

    VirtualPayload payload_;
    SharedBytes bytes_;
    /// Empty until the payload is read, and if no tally is kept.
    std::string tally_name_;
    bool was_compiled_;
    bool is_in_place_ = false;
    bool is_in_driver_memory_ = false;
    std::atomic<bool> is_changing_pools_ = false;
    std::vector<std::size_t> sizes_;
    std::atomic<bool> runnable_ = false;

    mutable std::mutex mutex_;
    std::vector<std::uint8_t*> values_;
    /// Why it is not runnable, if something was tried.
    std::exception_ptr failure_;
    std::optional<MemoryClaim> weights_;
    SharedBytes loaded_;
    std::shared_ptr<Runnable> program_;
};

}  // namespace opennpu::virtual_npu
