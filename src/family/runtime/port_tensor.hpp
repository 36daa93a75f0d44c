#pragma once

#include "family/abi/openvino_plugin.hpp"
#include "family/runtime/binding.hpp"
#include "family/runtime/executable.hpp"

namespace opennpu {

using TensorHandle = ov::SoPtr<ov::ITensor>;

/// A request's tensor for one port, and the way its data takes to the device and back.
class PortTensor {
public:
    PortTensor(const PortPlan& plan, Context& context) : plan_(plan), context_(context) {}

    const PortPlan& plan() const { return plan_; }

    /// The tensor that was set, or else one in driver memory.
    const TensorHandle& get();
    /// A refused tensor leaves the old one in place.
    void set(const TensorHandle& handle);
    /// One tensor for each item of an input's batch.
    void set_items(const std::vector<TensorHandle>& handles);
    const std::vector<TensorHandle>& items() const { return item_handles_; }

    /// Throws `Error` if the application has reshaped a tensor since it was set.
    void check();
    /// The first dimension of a checked input.
    std::size_t batch();

    /// Where the device finds `runs` items. An input's data is there when this returns.
    Binding stage(std::size_t runs);
    /// The buffer of `PortPlan::shape_argument`, after `stage`.
    std::uint8_t* shape_buffer() const { return shape_buffer_.get(); }
    /// Brings an output's data and shape to its tensor.
    void collect();

private:
    void adopt(ov::Tensor tensor, const TensorHandle& handle, bool is_own);
    bool is_placed(Bytes range);
    void place(Bytes range);
    std::uint8_t* staging(std::size_t size);
    void stage_items(std::size_t runs);
    void stage_shape();
    void resize_output(const ov::Shape& shape);

    const PortPlan& plan_;
    Context& context_;
    ov::Tensor tensor_;
    TensorHandle handle_;
    bool is_own_ = false;
    std::vector<ov::Tensor> items_;
    std::vector<TensorHandle> item_handles_;

    /// The decision for the tensor's memory, which holds until that moves or grows.
    struct Placement {
        const void* data = nullptr;
        std::size_t size = 0;
        bool contiguous = true;
        bool in_place = false;
        std::uint8_t* device = nullptr;
        /// Not 0 if the tensor is driver memory, and the context's `free_count` when that was last seen to hold.
        std::uint64_t allocation = 0;
        std::uint64_t free_count = 0;
    } placement_;
    std::uint64_t generation_ = 0;
    std::shared_ptr<void> import_;
    std::shared_ptr<std::uint8_t> staging_;
    std::size_t staging_size_ = 0;
    std::shared_ptr<std::uint8_t> shape_buffer_;
    /// Kept, so that a dynamic shape costs no allocation.
    ov::Shape scratch_shape_;
};

}  // namespace opennpu
