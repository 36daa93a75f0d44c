#include "plugin/tensors/addressed_tensor.hpp"

#include <fmt/format.h>

#include "openvino/plugin_abi/boundary.hpp"

namespace opennpu {
namespace {

/// Gives an address to a region that OpenVINO's core has made of one of our tensors. Such a region reveals its owner
/// and its offset only by passing them to the owner's `copy_to` (openvinotoolkit/openvino, `RoiRemoteTensor` in
/// src/inference/src/dev/make_tensor.cpp). So it is asked to copy itself here, and the owner calls `note` instead.
class Region final : public AddressedTensor {
public:
    explicit Region(std::shared_ptr<ov::IRemoteTensor> region) : region_(std::move(region)) {}

    void note(const AddressedTensor& owner, std::size_t offset) {
        owner_ = &owner;
        offset_ = offset;
    }
    bool has_owner() const { return owner_ != nullptr; }

    std::uint8_t* address() const override {
        return has_owner() ? owner_->address() + offset_ : throw Error("The tensor is another device's.");
    }
    bool is_read_only() const override { return has_owner() && owner_->is_read_only(); }
    void set_shape(ov::Shape shape) override { region_->set_shape(shape); }
    const ov::element::Type& get_element_type() const override { return region_->get_element_type(); }
    const ov::Shape& get_shape() const override { return region_->get_shape(); }
    const ov::Strides& get_strides() const override { return region_->get_strides(); }
    const ov::AnyMap& get_properties() const override { return region_->get_properties(); }

private:
    /// The region keeps `owner_` alive.
    std::shared_ptr<ov::IRemoteTensor> region_;
    const AddressedTensor* owner_ = nullptr;
    std::size_t offset_ = 0;
};

/// A host tensor over a part of `whole`, or over all of it if `region` is empty.
ov::Tensor part_of(const ov::Tensor& whole, std::size_t offset, const ov::Shape& region) {
    const ov::Shape& shape = region.empty() ? whole.get_shape() : region;
    auto* const start = static_cast<std::uint8_t*>(const_cast<void*>(whole.data())) + offset;
    if (whole.get_element_type().bitwidth() < 8 || (region.empty() && whole.is_continuous())) {
        return {whole.get_element_type(), shape, start};
    }
    return {whole.get_element_type(), shape, start, whole.get_strides()};
}

[[noreturn]] void refuse_copy(const std::string& why, const std::string& hint) {
    throw Error("The tensor was not copied.", why, hint);
}

void copy_between(const ov::SoPtr<ov::ITensor>& source, std::size_t from, const ov::SoPtr<ov::ITensor>& destination,
                  std::size_t to, const ov::Shape& region) {
    if (!source.object || !destination.object) {
        refuse_copy("one of the two is not initialized.", "pass tensors that have memory.");
    }
    const ov::Tensor in = with_address(source);
    ov::Tensor out = with_address(destination);
    if (!in || !out) {
        refuse_copy("one of the two is another device's, or a region of a region.", "copy by way of a host tensor.");
    }
    if (in.get_element_type() != out.get_element_type()) {
        refuse_copy(fmt::format("the types are {} and {}.", in.get_element_type().get_type_name(),
                                out.get_element_type().get_type_name()),
                    "pass tensors of one type.");
    }
    if (!is_writable(out)) {
        refuse_copy("the destination is read-only.", "pass writable memory.");
    }
    const ov::Shape& shape = region.empty() ? in.get_shape() : region;
    const auto holds_region = [&](const ov::Shape& whole) {
        return std::equal(shape.begin(), shape.end(), whole.begin(), whole.end(), std::less_equal<>());
    };
    if (!holds_region(in.get_shape())) {
        refuse_copy(fmt::format("the source has the shape {}, and the region {}.", in.get_shape().to_string(),
                                shape.to_string()),
                    "give it the region's shape.");
    }
    if (out.get_shape() != shape && (region.empty() || (to == 0 && !holds_region(out.get_shape())))) {
        if (!region.empty() && dynamic_cast<const AddressedTensor*>(destination.object.get()) != nullptr) {
            refuse_copy("the destination is smaller than the region.", "give it the region's shape.");
        }
        out.set_shape(shape);
    }
    if (ov::shape_size(shape) != 0) {
        part_of(in, from, region).copy_to(part_of(out, to, region));
    }
}

}  // namespace

bool is_writable(ov::Tensor tensor) {
    const auto* ours = dynamic_cast<const AddressedTensor*>(ov::get_tensor_impl(tensor).object.get());
    try {
        static_cast<void>(tensor.data());
    } catch (const std::exception&) {
        return false;
    }
    return ours == nullptr || !ours->is_read_only();
}

const void* AddressedTensor::data(const ov::element::Type& type) const {
    const ov::element::Type& ours = get_element_type();
    // As with a host tensor, any type of the same size and kind will do, and packed elements can be read as bytes.
    const bool is_alike = type.size() == ours.size() && type.is_real() == ours.is_real();
    OPENVINO_ASSERT(type.is_dynamic() || is_alike || (ours.size() == 1 && type.size() == 1), "A tensor of ", ours,
                    " cannot be read as ", type, ".");
    return address();
}

#if OPENNPU_SINCE(2026, 0)
void* AddressedTensor::data_rw(const ov::element::Type& type) {
    OPENVINO_ASSERT(!is_read_only(), "The tensor is read-only. Read it through a const reference.");
    return data(type);
}
#endif

void AddressedTensor::copy_to(const std::shared_ptr<ov::ITensor>& destination, std::size_t from, std::size_t to,
                              const ov::Shape& region) const {
    if (auto* const asking = dynamic_cast<Region*>(destination.get()); asking != nullptr && !asking->has_owner()) {
        asking->note(*this, from);
        return;
    }
    at_boundary(
        [&] { copy_between(std::const_pointer_cast<ov::ITensor>(shared_from_this()), from, destination, to, region); });
}

void AddressedTensor::copy_from(const std::shared_ptr<const ov::ITensor>& source, std::size_t from, std::size_t to,
                                const ov::Shape& region) {
    at_boundary(
        [&] { copy_between(std::const_pointer_cast<ov::ITensor>(source), from, shared_from_this(), to, region); });
}

const std::string& npu_device_name() {
    // The string is never destroyed, so that it still serves tensors and contexts that are used during exit.
    static const auto* const name = new std::string("NPU");
    return *name;
}

ov::Tensor with_address(const ov::SoPtr<ov::ITensor>& tensor) {
    const auto remote = std::dynamic_pointer_cast<ov::IRemoteTensor>(tensor.object);
    if (!remote || dynamic_cast<const AddressedTensor*>(remote.get()) != nullptr) {
        return ov::make_tensor(tensor);
    }
    if (remote->get_device_name() != npu_device_name()) {
        return {};
    }
    const auto region = std::make_shared<Region>(remote);
    try {
        remote->copy_to(region);
    } catch (const std::exception&) {
        return {};
    }
    return region->has_owner() ? ov::make_tensor({region}) : ov::Tensor();
}

}  // namespace opennpu
