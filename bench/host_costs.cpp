// What an inference costs on the host, against Intel's plugin.
#include "measure.hpp"
#include "os/page_buffer.hpp"
#include "small_models.hpp"

namespace opennpu::bench {
namespace {

constexpr std::size_t kElements = 1024;

std::shared_ptr<ov::Model> tiny_model() { return testing::add_one({1, kElements}); }

ov::InferRequest tiny_request(ov::Core& core) { return core.compile_model(tiny_model(), "NPU").create_infer_request(); }

/// With two tensors in turn, so that no call finds its work already done. `memory` keeps them alive.
Work in_turn(ov::Core& core, const std::vector<ov::Tensor>& tensors, const std::shared_ptr<void>& memory) {
    ov::InferRequest request = tiny_request(core);
    return [memory, tensors, request, port = request.get_compiled_model().input(), turn = std::size_t{0}]() mutable {
        request.set_tensor(port, tensors[++turn % tensors.size()]);
        request.infer();
    };
}

Work set_and_infer(ov::Core& core, std::size_t offset) {
    const auto memory = std::make_shared<PageBuffer>(4 * kPageSize);
    std::fill(memory->pages().begin(), memory->pages().end(), 0);
    const auto tensor_at = [&](std::size_t page) {
        return ov::Tensor(ov::element::f32, {1, kElements}, &memory->bytes()[page * kPageSize + offset]);
    };
    return in_turn(core, {tensor_at(0), tensor_at(2)}, memory);
}

Work start_and_wait(ov::InferRequest request) {
    return [request]() mutable {
        request.start_async();
        request.wait();
    };
}

}  // namespace

void host_costs(Bench& bench) {
    ov::Core ours = bench.our_core();
    ov::Core intel = bench.intel_core();
    const auto row = [&](const char* name, double target, const std::function<Work(ov::Core&)>& make) {
        bench.compare(name, target, make(ours), make(intel));
    };

    const auto inference_row = [&](const char* name, const std::function<Work(ov::Core&)>& make) {
        bench.compare(name, 0.9, make(ours), make(intel), 61, 0.7);
    };
    inference_row("Sync inference",
                  [](ov::Core& core) { return [request = tiny_request(core)]() mutable { request.infer(); }; });
    inference_row("Async inference and wait", [](ov::Core& core) { return start_and_wait(tiny_request(core)); });
    inference_row("Async inference with a callback", [](ov::Core& core) {
        ov::InferRequest request = tiny_request(core);
        request.set_callback([](const std::exception_ptr& /*error*/) {});
        return start_and_wait(request);
    });
    row("`set_tensor` and inference, remote tensors", 0.9, [](ov::Core& core) {
        ov::RemoteContext context = core.get_default_context("NPU");
        return in_turn(core,
                       {context.create_tensor(ov::element::f32, {1, kElements}),
                        context.create_tensor(ov::element::f32, {1, kElements})},
                       nullptr);
    });
    row("`set_tensor` and inference, ordinary memory", 0.9, [](ov::Core& core) { return set_and_infer(core, 64); });
    row("`set_tensor` and inference, page-aligned memory", 0.9, [](ov::Core& core) { return set_and_infer(core, 0); });
}

}  // namespace opennpu::bench
