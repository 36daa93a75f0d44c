#include "virtual_npu/engine_client/runnable.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "level_zero/declarations/npu_extensions.hpp"
#include "virtual_npu/engine_client/shared_model.hpp"

namespace opennpu::virtual_npu {
namespace {

/// A model that an engine has loaded. It is lost when that engine dies.
class RemoteProgram final : public Runnable {
public:
    /// The bytes of `parts` must outlive the program.
    RemoteProgram(const ModelSummary& arguments, const ModelParts& parts, bool half_precision)
        : model_(parts),
          input_count_(arguments.inputs.size()),
          number_(model_.engine().call(protocol::Load{model_.ranges(), arguments, half_precision})) {}
    ~RemoteProgram() override {
        try {
            model_.engine().call(protocol::Unload{number_});
            model_.engine().end_idle_threads();
        } catch (const std::exception&) {  // An engine that has died has nothing left to unload.
        }
    }

    protocol::InferenceReport run(std::span<const MutableBytes> arguments, bool profile) override {
        RemoteEngine& engine = model_.engine();
        Staging staging;
        if (const std::scoped_lock lock(mutex_); !idle_stagings_.empty()) {
            staging = std::move(idle_stagings_.back());
            idle_stagings_.pop_back();
        }
        protocol::Run request{.program = number_, .profile = profile};
        std::vector<std::size_t> staged_outputs;
        for (std::size_t index = 0; index < arguments.size(); ++index) {
            const MutableBytes argument = arguments[index];
            auto range = engine.share(argument);
            if (!range) {
                const SharedBuffer& buffer = staging.try_emplace(index, argument.size()).first->second;
                if (index < input_count_) {
                    std::ranges::copy(argument, buffer.pages().begin());
                } else {
                    staged_outputs.push_back(index);
                }
                range = engine.share(buffer.pages().first(argument.size()));
            }
            request.arguments.push_back(range.value());
        }
        protocol::InferenceReport outcome = engine.call(request);
        for (const std::size_t index : staged_outputs) {
            std::copy_n(staging.at(index).pages().begin(), arguments[index].size(), arguments[index].begin());
        }
        const std::scoped_lock lock(mutex_);
        idle_stagings_.push_back(std::move(staging));
        return outcome;
    }

private:
    /// The engine cannot see imported memory, so each such argument is copied through a buffer here, found by its
    /// index.
    using Staging = std::map<std::size_t, SharedBuffer>;

    SharedModel model_;
    std::size_t input_count_;
    std::uint64_t number_;
    std::mutex mutex_;
    std::vector<Staging> idle_stagings_;
};

/// Flips every bit. An init graph does that to the weights and the main graph undoes it, so a plugin that skips an init
/// graph gets a wrong result.
void invert(Bytes from, MutableBytes to) {
    if (from.size() != to.size()) {
        throw Error("An init graph's arguments differ in size.");
    }
    std::transform(from.begin(), from.end(), to.begin(), std::bit_not<>());
}

struct InitGraph final : Runnable {
    protocol::InferenceReport run(std::span<const MutableBytes> arguments, bool /*profile*/) override {
        for (std::size_t index = 0; index < arguments.size() / 2; ++index) {
            invert(arguments[index], arguments[arguments.size() / 2 + index]);
        }
        return {};
    }
};

/// The main graph of a weightless blob. Its last inputs, which a user never sees, are the weights that were cut out of
/// its IR. So the engine can load it only at the first inference, and loads it again if their addresses change.
class MainGraph final : public Runnable {
public:
    MainGraph(ModelSummary arguments, std::size_t first_hidden, const ModelParts& parts, bool half_precision)
        : arguments_(std::move(arguments)),
          hidden_(arguments_.inputs.begin() + first_hidden, arguments_.inputs.end()),
          parts_(parts),
          half_precision_(half_precision) {
        arguments_.inputs.resize(first_hidden);
    }

    protocol::InferenceReport run(std::span<const MutableBytes> arguments, bool profile) override {
        const auto hidden = arguments.subspan(arguments_.inputs.size(), hidden_.size());
        std::vector<MutableBytes> own(arguments.begin(), hidden.begin());
        own.insert(own.end(), hidden.end(), arguments.end());
        return whole_with(hidden)->program->run(own, profile);
    }

private:
    struct WholeModel {
        std::vector<const std::uint8_t*> addresses;
        std::optional<SharedBuffer> ir;
        std::optional<RemoteProgram> program;
    };

    std::shared_ptr<WholeModel> whole_with(std::span<const MutableBytes> hidden) {
        std::vector<const std::uint8_t*> addresses;
        std::size_t size = parts_.weights.size();
        for (const MutableBytes weight : hidden) {
            addresses.push_back(weight.data());
            size += weight.size();
        }
        const std::scoped_lock lock(mutex_);
        if (!whole_ || whole_->addresses != addresses) {
            const auto whole = std::make_shared<WholeModel>();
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
    std::shared_ptr<WholeModel> whole_;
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
