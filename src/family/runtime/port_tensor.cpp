#include "family/runtime/port_tensor.hpp"

#include <fmt/format.h>

#include "family/model/ports.hpp"

namespace opennpu {
namespace {

/// For ov::Allocator. A tensor holds it, and through it the context.
struct DriverAllocator {
    void* allocate(std::size_t size, std::size_t /*alignment*/) const {
        return context->allocate(size, host_only_writes);
    }
    void deallocate(void* memory, std::size_t /*size*/, std::size_t /*alignment*/) const noexcept {
        if (memory != nullptr) {
            context->free(memory);
        }
    }
    bool is_equal(const DriverAllocator& other) const { return context == other.context; }

    std::shared_ptr<Context> context;
    bool host_only_writes;
};

[[noreturn]] void refuse_tensor(const std::string& label, const std::string& why, const std::string& hint) {
    throw Error(fmt::format("The tensor for {} was refused.", label), why, hint);
}

void require_shape(const ov::Shape& given, const std::string& label, const ov::PartialShape& shape) {
    const auto fits = [](std::size_t size, const ov::Dimension& bounds) {
        return bounds.get_interval().contains(static_cast<std::int64_t>(size));
    };
    if (shape.rank().is_static() && !std::equal(given.begin(), given.end(), shape.begin(), shape.end(), fits)) {
        refuse_tensor(label,
                      fmt::format("its shape is {}, and the model has {}.", given.to_string(), shape.to_string()),
                      "reshape the tensor, or compile the model for that shape.");
    }
}

const std::uint8_t* bytes_of(const ov::Tensor& tensor) { return static_cast<const std::uint8_t*>(tensor.data()); }

void copy_from_tensor(const ov::Tensor& tensor, bool contiguous, std::uint8_t* destination) {
    if (contiguous) {
        std::copy_n(bytes_of(tensor), tensor.get_byte_size(), destination);
    } else {
        tensor.copy_to(ov::Tensor(tensor.get_element_type(), tensor.get_shape(), destination));
    }
}

/// Throws `Error` unless the tensor is host memory of that type and shape.
void require_tensor(const ov::Tensor& tensor, const std::string& label, ov::element::Type type,
                    const ov::PartialShape& shape) {
    if (!tensor) {
        refuse_tensor(label, "it is not initialized.", "pass a tensor that has memory.");
    }
    if (!is_same_to_driver(tensor.get_element_type(), type)) {
        refuse_tensor(label,
                      fmt::format("its type is {}, and the model has {}.", tensor.get_element_type().get_type_name(),
                                  type.get_type_name()),
                      "convert the data, or let PrePostProcessor do it inside the model.");
    }
    require_shape(tensor.get_shape(), label, shape);
    try {
        static_cast<void>(tensor.data());
    } catch (const std::exception&) {
        refuse_tensor(label, "it is a remote tensor, which OpenNPU does not support.", "use the request's own tensor.");
    }
}

}  // namespace

void PortTensor::adopt(ov::Tensor tensor, const TensorHandle& handle, bool is_own) {
    placement_ = {};
    import_.reset();
    items_.clear();
    item_handles_.clear();
    tensor_ = std::move(tensor);
    handle_ = handle;
    is_own_ = is_own;
}

const TensorHandle& PortTensor::get() {
    if (!handle_.object) {
        const ov::Tensor own(plan_.type, plan_.initial_shape,
                             DriverAllocator{context_.shared_from_this(), !plan_.is_output});
        adopt(own, ov::get_tensor_impl(own), /*is_own=*/true);
    }
    return handle_;
}

void PortTensor::set(const TensorHandle& handle) {
    if (handle.object && handle.object == handle_.object) {
        check();
        return;
    }
    ov::Tensor tensor = handle.object ? ov::make_tensor(handle) : ov::Tensor();
    // A dynamic output takes its shape from the inference.
    static const auto* const any_shape = new ov::PartialShape(ov::PartialShape::dynamic());
    require_tensor(tensor, plan_.label, plan_.type, plan_.is_input || plan_.is_static ? plan_.shape : *any_shape);
    if (plan_.is_output) {
        try {
            static_cast<void>(tensor.data());
        } catch (const std::exception&) {
            refuse_tensor(plan_.label, "it is read-only.", "pass writable memory.");
        }
    }
    adopt(std::move(tensor), handle, /*is_own=*/false);
}

void PortTensor::set_items(const std::vector<TensorHandle>& handles) {
    if (handles.size() == 1) {
        set(handles[0]);
        return;
    }
    if (!plan_.is_input || plan_.shape.size() == 0 || plan_.type.bitwidth() < 8 || handles.empty() ||
        !plan_.shape[0].compatible(static_cast<std::int64_t>(handles.size()))) {
        refuse_tensor(
            plan_.label,
            fmt::format("{} tensors are not a batch of it: its shape is {}.", handles.size(), plan_.shape.to_string()),
            "give set_tensors an input, and one tensor for each item of its first dimension.");
    }
    std::vector<ov::Tensor> items;
    ov::PartialShape item_shape = plan_.shape;
    item_shape[0] = 1;
    for (const TensorHandle& handle : handles) {
        items.push_back(handle.object ? ov::make_tensor(handle) : ov::Tensor());
        require_tensor(items.back(), plan_.label, plan_.type, item_shape);
        item_shape = items.back().get_shape();
    }
    std::vector<TensorHandle> kept = handles;
    adopt({}, {}, /*is_own=*/false);
    scratch_shape_ = items[0].get_shape();
    items_ = std::move(items);
    item_handles_ = std::move(kept);
}

void PortTensor::check() {
    for (const ov::Tensor& item : items_) {
        if (item.get_shape() != scratch_shape_) {
            require_shape(item.get_shape(), plan_.label, scratch_shape_);
        }
    }
    if (handle_.object && (plan_.is_input || plan_.is_static) && tensor_.get_shape() != plan_.initial_shape) {
        require_shape(tensor_.get_shape(), plan_.label, plan_.shape);
    }
}

std::size_t PortTensor::batch() {
    if (!items_.empty()) {
        return items_.size();
    }
    return handle_.object ? tensor_.get_shape()[0] : plan_.initial_shape[0];
}

std::uint8_t* PortTensor::staging(std::size_t size) {
    if (!staging_ || staging_size_ < size) {
        staging_.reset();
        ++generation_;
        staging_ = context_.allocate_shared(size, !plan_.is_output);
        staging_size_ = size;
    }
    return staging_.get();
}

bool PortTensor::is_placed(Bytes range) {
    if (range.data() != placement_.data || range.size() != placement_.size || placement_.device == nullptr) {
        return false;
    }
    // A tensor that has grown and shrunk again may have new memory at its old address.
    const std::uint64_t free_count = context_.free_count();
    return placement_.allocation == 0 || std::exchange(placement_.free_count, free_count) == free_count ||
           context_.allocation_holding(range) == placement_.allocation;
}

void PortTensor::place(Bytes range) {
    const std::uint64_t free_count = context_.free_count();
    placement_ = {};
    import_.reset();
    const bool contiguous = is_own_ || tensor_.is_continuous();
    // The graph may touch all that a dynamic port could hold, and only our own tensor is known to have that room.
    const std::uint64_t allocation =
        contiguous && (is_own_ || !plan_.shape_argument) ? context_.allocation_holding(range) : 0;
    bool in_place = allocation != 0;
    if (!in_place && contiguous && !plan_.shape_argument) {
        import_ = context_.import(range, handle_.object);
        in_place = import_ != nullptr;
    }
    generation_ += in_place ? 1 : 0;
    std::uint8_t* const device = in_place ? const_cast<std::uint8_t*>(range.data()) : staging(range.size());
    placement_ = {range.data(), range.size(), contiguous, in_place, device, allocation, free_count};
}

Binding PortTensor::stage(std::size_t runs) {
    if (!items_.empty()) {
        stage_items(runs);
    } else {
        get();
        if (!plan_.is_input && !plan_.is_static && !plan_.shape_argument) {  // A dynamic batch.
            scratch_shape_ = plan_.initial_shape;
            scratch_shape_[0] = runs;
            resize_output(scratch_shape_);
        }
        if (const Bytes range(bytes_of(tensor_), runs * plan_.item_size); !is_placed(range)) {
            place(range);
        }
        if (plan_.is_input && !placement_.in_place) {
            copy_from_tensor(tensor_, plan_.is_static ? placement_.contiguous : tensor_.is_continuous(),
                             placement_.device);
        }
    }
    if (plan_.shape_argument) {
        stage_shape();
    }
    return {placement_.device, generation_};
}

void PortTensor::stage_items(std::size_t runs) {
    std::uint8_t* destination = placement_.device = staging(runs * plan_.item_size);
    for (const ov::Tensor& item : items_) {
        copy_from_tensor(item, item.is_continuous(), destination);
        destination += item.get_byte_size();
    }
}

void PortTensor::stage_shape() {
    const std::size_t rank = plan_.initial_shape.size();
    if (!shape_buffer_) {
        shape_buffer_ = context_.allocate_shared(rank * sizeof(std::uint32_t), plan_.is_input);
    }
    const ov::Shape& given = items_.empty() ? tensor_.get_shape() : scratch_shape_;
    const ov::Shape& shape = plan_.is_input ? given : plan_.initial_shape;
    auto* const innermost_first = reinterpret_cast<std::uint32_t*>(shape_buffer_.get());
    for (std::size_t axis = 0; axis < rank; ++axis) {
        innermost_first[rank - 1 - axis] =
            static_cast<std::uint32_t>(axis == 0 && !items_.empty() ? items_.size() : shape[axis]);
    }
}

void PortTensor::resize_output(const ov::Shape& shape) {
    try {
        if (tensor_.get_shape() != shape) {
            tensor_.set_shape(shape);
        }
    } catch (const ov::Exception&) {
        refuse_tensor(plan_.label, fmt::format("it cannot take the result's shape {}.", shape.to_string()),
                      "pass a tensor that owns its memory, or one of that size.");
    }
}

void PortTensor::collect() {
    if (plan_.shape_argument) {
        const auto* const innermost_first = reinterpret_cast<const std::uint32_t*>(shape_buffer_.get());
        scratch_shape_.assign(std::make_reverse_iterator(innermost_first + plan_.initial_shape.size()),
                              std::make_reverse_iterator(innermost_first));
        if (!std::equal(scratch_shape_.begin(), scratch_shape_.end(), plan_.initial_shape.begin(),
                        std::less_equal<>())) {
            throw Error(fmt::format("The NPU gave {} the shape {}, which passes its bounds.", plan_.label,
                                    scratch_shape_.to_string()));
        }
        resize_output(scratch_shape_);
    }
    if (placement_.in_place) {
        return;
    }
    if (plan_.is_static ? placement_.contiguous : tensor_.is_continuous()) {
        std::copy_n(placement_.device, tensor_.get_byte_size(), static_cast<std::uint8_t*>(tensor_.data()));
    } else {
        ov::Tensor(tensor_.get_element_type(), tensor_.get_shape(), placement_.device).copy_to(tensor_);
    }
}

}  // namespace opennpu
