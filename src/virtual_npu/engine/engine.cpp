#include "virtual_npu/engine/engine.hpp"

#include <openvino/op/constant.hpp>
#include <openvino/opsets/opset.hpp>
#include <set>

#include "base/text.hpp"
#include "openvino/model/ir_in_memory.hpp"
#include "virtual_npu/engine/arguments.hpp"
#include "virtual_npu/engine/operations.hpp"

namespace opennpu::engine {

namespace {

std::vector<protocol::OriginalWeight> marked_weights(const ov::Model& model, Bytes weights) {
    std::vector<protocol::OriginalWeight> marked;
    std::size_t count = 0;
    for (const auto& node : model.get_ordered_ops()) {
        const auto constant = ov::as_type_ptr<ov::op::v0::Constant>(node);
        const std::string number = constant ? std::to_string(count++) : "";
        if (!constant || !model.has_rt_info("ws_bin_offset_" + number)) {
            continue;
        }
        const auto entry = [&](const std::string& name) {
            return parse_integer<std::uint64_t>(model.get_rt_info<std::string>(name + number));
        };
        const auto offset =
            static_cast<std::uint64_t>(static_cast<const std::uint8_t*>(constant->get_data_ptr()) - weights.data());
        const auto size = entry("ws_original_size_");  // Intel's plugin gives 0 for those inside an ONNX file.
        if (offset < weights.size() && (size == 0 || size == constant->get_byte_size())) {
            marked.push_back({entry("ws_bin_offset_").value(), offset, constant->get_byte_size()});
        }
    }
    return marked;
}

}  // namespace

MutableBytes Engine::bytes_of(const protocol::Range& range) {
    const std::scoped_lock lock(mutex_);
    return blocks_.at(range.block).bytes().subspan(range.offset, range.size);
}

std::shared_ptr<ov::Model> Engine::read(const protocol::Model& model) {
    const MutableBytes weights = bytes_of(model.weights);
    return read_ir(core_, std::string(as_text(bytes_of(model.xml))),
                   weights.empty() ? ov::Tensor() : ov::Tensor(ov::element::u8, {weights.size()}, weights.data()));
}

protocol::Nothing Engine::answer(const protocol::Map& request, const FileDescriptor& file) {
    const std::scoped_lock lock(mutex_);
    for (const std::uint64_t block : request.freed) {
        blocks_.erase(block);
    }
    blocks_.try_emplace(request.block, request.size, file);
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

std::vector<Operation> Engine::answer(const protocol::ListOperations& request) {
    return operations_of(*read(request.model));
}

protocol::Analysis Engine::answer(const protocol::Analyse& request) {
    const auto model = read(request.model);
    if (fixes_shapes_at_bounds(request.bounded.options)) {
        fix_inputs_at_bounds(*model);
    }
    protocol::Analysis analysis{.own_inputs = model->get_parameters().size(), .own_outputs = model->get_output_size()};
    analysis.operations = operations_of(*model);
    analysis.original_weights = marked_weights(*model, bytes_of(request.model.weights));
    lower_states(*model);
    analysis.arguments = arguments_of(*model, request.bounded.outputs);
    return analysis;
}

std::uint64_t Engine::answer(const protocol::Load& request) {
    SharedBlock::prepare_to_read(bytes_of(request.model.weights));
    const auto model = read(request.model);
    // A payload of an earlier release may have kept its bounded arguments in spite of the option.
    if (const auto& inputs = request.arguments.inputs;
        fixes_shapes_at_bounds(request.arguments.options) && std::none_of(inputs.begin(), inputs.end(), is_dynamic)) {
        fix_inputs_at_bounds(*model);
    }
    auto program = std::make_shared<Program>(core_, model, request.arguments, request.half_precision);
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

protocol::Outcome Engine::answer(const protocol::Run& request) {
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
