// whole_path CACHE_FOLDER [PLUGINS_XML]: compile, infer, state, batch, profiling, export, import and the cache, from a
// program that links OpenVINO. It prints whose plugin it had.
#include <iostream>
#include <openvino/op/assign.hpp>
#include <openvino/op/read_value.hpp>
#include <openvino/runtime/core.hpp>
#include <sstream>

#include "../../cpp/small_models.hpp"

namespace {

void require(bool holds, const char* what) {
    if (!holds) {
        throw std::runtime_error(std::string(what) + " is wrong.");
    }
}

bool gives(ov::InferRequest& request, float input, float output) {
    ov::Tensor tensor = request.get_input_tensor();
    std::fill_n(tensor.data<float>(), tensor.get_size(), input);
    request.start_async();
    request.wait();
    tensor = request.get_output_tensor();
    return static_cast<std::size_t>(
               std::count(tensor.data<float>(), tensor.data<float>() + tensor.get_size(), output)) == tensor.get_size();
}

std::shared_ptr<ov::Model> running_sum() {
    const auto input = std::make_shared<ov::op::v0::Parameter>(ov::element::f32, ov::Shape{1, 4});
    const auto variable =
        std::make_shared<ov::op::util::Variable>(ov::op::util::VariableInfo{{1, 4}, ov::element::f32, "total"});
    const auto zeros = ov::op::v0::Constant::create(ov::element::f32, {1, 4}, {0});
    const auto sum = std::make_shared<ov::op::v1::Add>(std::make_shared<ov::op::v6::ReadValue>(zeros, variable), input);
    return std::make_shared<ov::Model>(ov::OutputVector{sum},
                                       ov::SinkVector{std::make_shared<ov::op::v6::Assign>(sum, variable)},
                                       ov::ParameterVector{input});
}

}  // namespace

int main(int count, char** arguments) try {
    ov::Core core(std::string(count > 2 ? arguments[2] : ""));
    const auto batched = opennpu::testing::add_one({3, 4});
    batched->get_parameters()[0]->set_layout("NC");
    ov::CompiledModel compiled = core.compile_model(batched, "NPU", ov::enable_profiling(true));
    ov::InferRequest request = compiled.create_infer_request();
    require(gives(request, 1, 2), "A batch");
    require(!request.get_profiling_info().empty(), "Profiling");

    std::stringstream blob;
    core.compile_model(running_sum(), "NPU").export_model(blob);
    request = core.import_model(blob, "NPU").create_infer_request();
    require(gives(request, 2, 2) && gives(request, 3, 5), "An imported state");
    request.reset_state();
    require(gives(request, 1, 1), "A state that was reset");

    for (const bool is_cached : {false, true}) {
        compiled = core.compile_model(batched, "NPU", ov::cache_dir(arguments[1]));
        request = compiled.create_infer_request();
        require(compiled.get_property(ov::loaded_from_cache) == is_cached && gives(request, 4, 5), "The cache");
    }
    std::cout << core.get_versions("NPU")["NPU"].description << '\n';
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
