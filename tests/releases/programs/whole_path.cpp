// whole_path CACHE_FOLDER [PLUGINS_XML]: compile, infer, state, batch, profiling, export, import and the cache, from a
// program that links OpenVINO. It prints whose plugin it had.
#include <iostream>
#include <openvino/op/assign.hpp>
#include <openvino/op/read_value.hpp>
#include <openvino/runtime/core.hpp>
#include <sstream>
#include <utility>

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

/// Reaches each slot of a remote tensor, whose order differs between releases.
bool runs_on_regions(ov::RemoteContext context, ov::InferRequest& request) {
    ov::RemoteTensor whole = context.create_tensor(ov::element::f32, {1});
    whole.set_shape({6, 4});
    ov::Tensor host = context.create_host_tensor(ov::element::f32, {6, 4});
    std::fill_n(host.data<float>(), host.get_size(), 7);
    whole.copy_from(host);
    request.set_input_tensor(ov::RemoteTensor(whole, {0, 0}, {3, 4}));
    request.set_output_tensor(ov::RemoteTensor(whole, {3, 0}, {6, 4}));
    request.infer();
    whole.copy_to(host);
    ov::Tensor plain = whole;
    const void* const address = whole.get_params().at("MEM_HANDLE").as<void*>();
    return host.data<float>()[11] == 7 && host.data<float>()[12] == 8 && plain.data() == address &&
           plain.data<float>() == address && std::as_const(plain).data() == address &&
           std::as_const(plain).data(ov::element::f32) == address;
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
    const std::string plugin = core.get_versions("NPU")["NPU"].description;
    require(plugin != "OpenNPU" || runs_on_regions(core.get_default_context("NPU"), request), "A remote tensor");
    std::cout << plugin << '\n';
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
