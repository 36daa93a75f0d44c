// These also run under ThreadSanitizer.
#include <thread>

#include "os/page_buffer.hpp"
#include "support.hpp"

namespace opennpu::testing {
namespace {

template <class Work>
void on_eight_threads(Work work) {
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (int thread = 0; thread < 8; ++thread) {
        threads.emplace_back([=] { EXPECT_NO_THROW(work(thread)); });
    }
}

TEST(Threads, SetGetCompileAndImportMix) {
    ov::Core core = virtual_core(R"("execute": false)");
    const std::string blob = exported(virtual_core(R"("execute": false)").compile_model(add_one({4}), "NPU"));
    on_eight_threads([&](int thread) {
        for (int round = 0; round < 40; ++round) {
            const int tiles = 1 + (thread + round) % 6;
            core.set_property("NPU", {{"NPU_TILES", tiles},
                                      {"NPU_DMA_ENGINES", tiles},
                                      {"NPU_COMPILER_TYPE", round % 2 == 0 ? "PLUGIN" : "DRIVER"}});
            EXPECT_GT(core.get_property("NPU", ov::supported_properties).size(), 40U);
            const ov::CompiledModel compiled =
                core.compile_model(add_one({4}), "NPU", {{"NPU_DISABLE_IDLE_MEMORY_PRUNING", true}});
            EXPECT_EQ(compiled.get_property("NPU_TILES"), compiled.get_property("NPU_DMA_ENGINES"))
                << "half a set_property was seen";
            imported(core, blob, {{"NPU_SHARED_COMMON_QUEUE", true}}).create_infer_request().infer();
        }
    });
}

TEST(Threads, RequestsRunWhileTheirModelChanges) {
    ov::CompiledModel compiled = virtual_core(R"("execute": false, "faults": {"latency_ms": 1})")
                                     .compile_model(add_one({4}), "NPU", {{"NPU_DEFER_WEIGHTS_LOAD", true}});
    on_eight_threads([&](int thread) {
        int called = 0;
        ov::InferRequest request = compiled.create_infer_request();
        if (thread % 2 == 0) {
            request.set_callback([&](const std::exception_ptr& error) { called += error ? 0 : 1; });
        }
        for (int round = 0; round < 50; ++round) {
            request.set_input_tensor(ov::Tensor(ov::element::f32, {4}));
            request.start_async();
            compiled.set_property({{"MODEL_PRIORITY", round % 2 == 0 ? "LOW" : "HIGH"}});
            compiled.release_memory();
            std::jthread other_waiter([&] { request.wait_for(std::chrono::milliseconds(0)); });
            request.wait();
        }
        EXPECT_EQ(called, thread % 2 == 0 ? 50 : 0);
    });
}

TEST(Threads, ModelsAreLoadedRunAndDroppedInOneEngine) {
    // OpenVINO is not instrumented, so the sanitizer would take the first use of its static variables for a race.
    virtual_core().compile_model(add_one({1024}, /*full_weights=*/true), "NPU").create_infer_request().infer();
    ov::Core core = virtual_core();
    on_eight_threads([&](int thread) {
        for (int round = 0; round < 5; ++round) {
            ov::InferRequest request =
                core.compile_model(add_one({1024}, /*full_weights=*/true), "NPU").create_infer_request();
            EXPECT_TRUE(adds_one(request, static_cast<float>(thread)));
            const PageBuffer pages(4096);
            request.set_input_tensor(ov::Tensor(ov::element::f32, {1024}, pages.bytes().data()));
            EXPECT_TRUE(adds_one(request, static_cast<float>(round)));
        }
    });
}

}  // namespace
}  // namespace opennpu::testing
