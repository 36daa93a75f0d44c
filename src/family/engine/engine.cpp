#include "family/engine/engine.hpp"

#include <openvino/op/util/multi_subgraph_base.hpp>
#include <openvino/opsets/opset.hpp>
#include <set>

#include "family/engine/arguments.hpp"

namespace opennpu::engine {
namespace {

void add_operations(const ov::Model& model, std::vector<protocol::Operation>& operations) {
    for (const auto& node : model.get_ordered_ops()) {
        operations.push_back({node->get_friendly_name(), node->get_type_name()});
        if (const auto outer = ov::as_type_ptr<ov::op::util::MultiSubGraphOp>(node)) {
            for (const auto& body : outer->get_functions()) {
                add_operations(*body, operations.back().inner);
            }
        }
    }
}

}  // namespace

MutableBytes Engine::bytes_of(const protocol::Range& range) {
    const std::scoped_lock lock(mutex_);
    return blocks_.at(range.block).bytes().subspan(range.offset, range.size);
}

std::shared_ptr<ov::Model> Engine::read(const protocol::Model& model) {
    const MutableBytes weights = bytes_of(model.weights);
    return core_.read_model(
        std::string(as_text(bytes_of(model.xml))),
        weights.empty() ? ov::Tensor() : ov::Tensor(ov::element::u8, {weights.size()}, weights.data()));
}

protocol::Nothing Engine::answer(const protocol::Map& request, const FileDescriptor& file) {
    const std::scoped_lock lock(mutex_);
    for (const std::uint64_t block : request.freed) {
        blocks_.erase(block);
    }
    blocks_.try_emplace(request.block, request.ticket, file);
    return {};
}

std::vector<std::string> Engine::answer(const protocol::ListTypes& /*request*/) {
    std::set<std::string> types;
    for (const auto& opset : ov::get_available_opsets()) {
        for (const ov::NodeTypeInfo& type : opset.second().get_types_info()) {
            types.emplace(type.name);
        }
    }
    return {types.begin(), types.end()};
}

std::vector<protocol::Operation> Engine::answer(const protocol::ListOperations& request) {
    std::vector<protocol::Operation> operations;
    add_operations(*read(request.model), operations);
    return operations;
}

protocol::Analysis Engine::answer(const protocol::Analyse& request) {
    const auto model = read(request.model);
    protocol::Analysis analysis{.own_inputs = model->get_parameters().size(), .own_outputs = model->get_output_size()};
    lower_states(*model);
    analysis.arguments = arguments_of(*model);
    return analysis;
}

std::uint64_t Engine::answer(const protocol::Load& request) {
    auto program = std::make_shared<Program>(core_, read(request.model), request.arguments);
    const std::scoped_lock lock(mutex_);
    programs_[++last_program_] = std::move(program);
    return last_program_;
}

protocol::Nothing Engine::answer(const protocol::Unload& request) {
    std::unique_lock lock(mutex_);
    const auto unloaded = programs_.extract(request.program);
    lock.unlock();
    return {};
}

std::vector<ze::LayerProfile> Engine::answer(const protocol::Run& request) {
    std::vector<std::uint8_t*> buffers;
    buffers.reserve(request.arguments.size());
    for (const protocol::Range& range : request.arguments) {
        buffers.push_back(bytes_of(range).data());
    }
    std::unique_lock lock(mutex_);
    const auto program = programs_.at(request.program);
    lock.unlock();
    return program->run(buffers, request.profile);
}

}  // namespace opennpu::engine
