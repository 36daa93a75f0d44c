#include "virtual_npu/engine_client/runnable.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "level_zero/declarations/npu_extensions.hpp"
#include "virtual_npu/engine_client/program.hpp"

namespace opennpu::virtual_npu {
namespace {

/// An init graph does this and its main graph undoes it, so that a plugin which skips one gets a wrong result.
void invert(Bytes from, MutableBytes to) {
    if (from.size() != to.size()) {
        throw Error("An init graph's arguments differ in size.");
    }
    std::transform(from.begin(), from.end(), to.begin(), std::bit_not<>());
}

struct InitGraph final : Runnable {
    protocol::Outcome run(std::span<const MutableBytes> arguments, bool /*profile*/) override {
        for (std::size_t index = 0; index < arguments.size() / 2; ++index) {
            invert(arguments[index], arguments[arguments.size() / 2 + index]);
        }
        return {};
    }
};

/// Its last inputs are the weights that were cut out of its IR. The engine loads it when it is first given them.
class MainGraph final : public Runnable {
public:
    MainGraph(ModelSummary arguments, std::size_t first_hidden, const ModelParts& parts, bool half_precision)
        : arguments_(std::move(arguments)),
          hidden_(arguments_.inputs.begin() + first_hidden, arguments_.inputs.end()),
          parts_(parts),
          half_precision_(half_precision) {
        arguments_.inputs.resize(first_hidden);
    }

    protocol::Outcome run(std::span<const MutableBytes> arguments, bool profile) override {
        const auto hidden = arguments.subspan(arguments_.inputs.size(), hidden_.size());
        std::vector<MutableBytes> own(arguments.begin(), hidden.begin());
        own.insert(own.end(), hidden.end(), arguments.end());
        return whole_with(hidden)->program->run(own, profile);
    }

private:
    struct Whole {
        std::vector<const std::uint8_t*> addresses;
        std::optional<SharedBuffer> ir;
        std::optional<RemoteProgram> program;
    };

    std::shared_ptr<Whole> whole_with(std::span<const MutableBytes> hidden) {
        std::vector<const std::uint8_t*> addresses;
        std::size_t size = parts_.weights.size();
        for (const MutableBytes weight : hidden) {
            addresses.push_back(weight.data());
            size += weight.size();
        }
        const std::scoped_lock lock(mutex_);
        if (!whole_ || whole_->addresses != addresses) {
            const auto whole = std::make_shared<Whole>();
            whole->addresses = std::move(addresses);
            const MutableBytes weights = whole->ir.emplace(size + parts_.xml.size()).pages().first(size);
            put_together(hidden, weights);
            whole->program.emplace(arguments_, ModelParts{whole->ir->write(size, parts_.xml), weights},
                                   half_precision_);
            whole_ = whole;
        }
        return whole_;
    }

    void put_together(std::span<const MutableBytes> hidden, MutableBytes weights) const {
        ByteReader inside(parts_.weights, "The virtual payload");
        std::uint64_t done = 0;
        for (std::size_t index = 0; index < hidden.size(); ++index) {
            const auto offset =
                parse_integer<std::uint64_t>(hidden_[index].name.substr(ze::kTransformedWeightsPrefix.size()))
                    .value_or(-1);
            const Bytes before = inside.bytes(offset - done, "weights");
            std::copy(before.begin(), before.end(), weights.begin() + done);
            invert(hidden[index], weights.subspan(offset, hidden[index].size()));
            done = offset + hidden[index].size();
        }
        const Bytes rest = inside.bytes(inside.remaining(), "weights");
        std::copy(rest.begin(), rest.end(), weights.begin() + done);
    }

    ModelSummary arguments_;
    std::vector<Port> hidden_;
    ModelParts parts_;
    bool half_precision_;
    std::mutex mutex_;
    std::shared_ptr<Whole> whole_;
};

}  // namespace

bool is_init(const VirtualPayload& payload) { return payload.xml_size == 0; }

std::shared_ptr<Runnable> load_payload(const VirtualPayload& payload, Bytes bytes, bool half_precision) {
    if (is_init(payload)) {
        return std::make_shared<InitGraph>();
    }
    const ModelParts parts{bytes.subspan(payload.xml_offset, payload.xml_size),
                           bytes.subspan(payload.weights_offset(), payload.weights_size)};
    const std::vector<Port>& inputs = payload.model.inputs;
    const auto last_own = std::find_if(inputs.rbegin(), inputs.rend(), [](const Port& input) {
        return !input.name.starts_with(ze::kTransformedWeightsPrefix);
    });
    if (last_own != inputs.rbegin()) {
        return std::make_shared<MainGraph>(payload.model, inputs.rend() - last_own, parts, half_precision);
    }
    return std::make_shared<RemoteProgram>(payload.model, parts, half_precision);
}

}  // namespace opennpu::virtual_npu
