// The operations that make a model compute as in f16, and what they see in one inference. The CPU plugin knows nothing
// of them, so it cannot optimize them away.
#pragma once

#include <map>
#include <openvino/op/op.hpp>
#include <openvino/op/parameter.hpp>

#include "virtual_npu/engine_process/engine_protocol.hpp"

namespace opennpu::engine {

/// A node whose values are watched.
struct Site {
    /// In the order of the model's nodes.
    std::size_t position = 0;
    std::string node;
    std::string type;
    /// It is an input or a constant, whose infinities and NaNs are meant.
    bool is_given = false;
    /// A value that is too large becomes the largest, and not infinite.
    bool saturates = false;
    enum class Underflow {
        /// An epsilon that vanishes does harm only by way of an infinity or a NaN.
        Harmless,
        SuspectIfAllAreTiny,
        /// The values are compared or divided by, so a single new zero counts.
        Suspect
    } underflow = Underflow::SuspectIfAllAreTiny;
};

/// Each inference has one. It reaches the operations as an input, so that inferences can run side by side.
class Watch {
public:
    using Kind = protocol::Mishap::Kind;

    struct Event {
        const Site* site;
        Kind kind;
        double value;
        /// False for what happens in most models and does no harm, such as the underflow of a softmax's tail.
        bool is_suspect = true;
    };

    /// A plain inference.
    Watch() = default;
    /// A trial, in which the sites from that position on are spared one kind of mishap. To spare them `NotFinite`,
    /// they round nothing, and only keep their values in range.
    Watch(Kind spared, std::size_t from) : spared_(spared), spared_from_(from) {}

    static constexpr const char* kInputName = "opennpu_watch";
    static std::shared_ptr<ov::op::v0::Parameter> make_input();
    /// The value for that input. It points into this object.
    ov::Tensor as_input();
    static Watch& in(const ov::Tensor& input);

    bool spares(const Site& site, Kind kind) const { return spared_ == kind && site.position >= spared_from_; }
    void note(const Event& event) { events_.try_emplace({event.site->position, event.kind}, event); }
    /// The first of that kind at each site, in the model's order.
    std::vector<Event> events(Kind kind) const;

private:
    std::optional<Kind> spared_;
    std::size_t spared_from_ = 0;
    std::map<std::pair<std::size_t, Kind>, Event> events_;
    Watch* address_ = nullptr;
};

/// Takes the values, then the watch.
class RoundToHalf final : public ov::op::Op {
public:
    OPENVINO_OP("RoundToHalf", "opennpu");

    /// Without a site it only rounds.
    RoundToHalf(const ov::OutputVector& inputs, std::optional<Site> site);

    void validate_and_infer_types() override;
    std::shared_ptr<ov::Node> clone_with_new_inputs(const ov::OutputVector& inputs) const override;
    bool has_evaluate() const override { return true; }
    bool evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const override;

private:
    std::optional<Site> site_;
};

/// Takes the f32 result of an operation on rounded integers, then that on the exact ones, then the watch. It gives the
/// first, and notes where they differ.
class RoundedIntegerResult final : public ov::op::Op {
public:
    OPENVINO_OP("RoundedIntegerResult", "opennpu");

    RoundedIntegerResult(const ov::OutputVector& inputs, Site site);

    void validate_and_infer_types() override;
    std::shared_ptr<ov::Node> clone_with_new_inputs(const ov::OutputVector& inputs) const override;
    bool has_evaluate() const override { return true; }
    bool evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const override;

private:
    Site site_;
};

/// The tensor itself, unless it has 64-bit integers that do not fit 32 bits. Then a copy with their low halves.
ov::Tensor narrowed(const ov::Tensor& input, const Site& site, Watch& watch);

}  // namespace opennpu::engine
