// Exits with everything global and with requests in flight: by returning from main, or from another thread.
#include <openvino/runtime/core.hpp>
#include <thread>

#include "../small_models.hpp"

namespace {

// NOLINTBEGIN(cert-err58-cpp): globals are the point.
ov::Core core;
ov::CompiledModel compiled;
std::vector<ov::InferRequest> requests;
// NOLINTEND(cert-err58-cpp)

}  // namespace

int main(int count, char** /*arguments*/) {
    compiled = core.compile_model(opennpu::testing::add_one({1 << 18}), "NPU");
    for (int index = 0; index < 6; ++index) {
        requests.push_back(compiled.create_infer_request());
        if (index % 2 == 0) {
            requests.back().set_callback([](const std::exception_ptr& /*error*/) {});
        }
        requests.back().start_async();
    }
    if (count > 1) {
        std::thread([] { std::exit(0); }).join();  // NOLINT(concurrency-mt-unsafe)
    }
    return 0;
}
