// What the virtual driver refuses. No plugin makes these mistakes, so the tests make them.
#include "core/base/page_buffer.hpp"
#include "core/graph/parser.hpp"
#include "core/sources/virtual_source.hpp"
#include "support.hpp"

namespace opennpu::testing {
namespace {

std::shared_ptr<Context> context_on(const std::string& profile) {
    return std::make_shared<Context>(std::make_shared<const Device>(std::make_shared<const VirtualSource>(profile)));
}

std::shared_ptr<Graph> graph_on(const std::string& profile) {
    const std::string payload = exported(
        make_core(PluginChoice::OpenNpu, profile).compile_model(add_one({4}), "NPU", {{"NPU_EXPORT_RAW_BLOB", true}}));
    return parse_payload(context_on(profile), PageBuffer::padded_copy(as_bytes(payload)), "").graph;
}

TEST(VirtualDriver, FailsACallThatItsVersionLacks) {
    const auto old = graph_on("meteor-lake@1.2.0");
    const auto current = graph_on("meteor-lake");
    const ze::GraphTable& table = current->context()->device().graph();
    ze::GraphProperties2 stages;
    const std::uint8_t* binary = nullptr;
    std::size_t size = 0;
    for (const auto& [graph, expected] :
         {std::pair(old, ze::Result::UnsupportedFeature), std::pair(current, ze::Result::Success)}) {
        EXPECT_EQ(table.get_binary(graph->handle(), &size, &binary), expected);
        EXPECT_EQ(table.get_properties_2(graph->handle(), &stages), expected);
        EXPECT_EQ(table.initialize(graph->handle()), expected);
        EXPECT_EQ(table.evict(graph->handle()), expected);
        EXPECT_EQ(
            table.get_supported_options(graph->context()->device().handle(), ze::kCompilerOptions, &size, nullptr),
            expected);
    }
    EXPECT_EQ(table.evict(nullptr), ze::Result::NullHandle);
    EXPECT_EQ(table.get_properties(current->handle(), nullptr), ze::Result::NullPointer);
}

TEST(VirtualDriver, RunsOnlyAClosedListOfAnInitializedGraphOnItsOwnMemory) {
    const auto graph = graph_on("lunar-lake");
    const auto queue = std::make_shared<Queue>(graph->context(), QueueSettings());
    const auto memory = graph->context()->allocate_shared(16, /*host_only_writes=*/false);
    std::array<float, 4> foreign{};
    const auto submit = [&](void* input, bool close) {
        Job job(queue);
        graph->append_inference(job.list(), std::array<void*, 2>{input, memory.get()}, nullptr);
        if (close) {
            job.close();
        }
        job.submit();
        job.wait(ze::kWaitForever);
    };
    EXPECT_THAT(refusal_of([&] { submit(memory.get(), true); }), HasSubstr("UNINITIALIZED"));
    graph->initialize(queue);
    EXPECT_THAT(refusal_of([&] { submit(memory.get(), false); }), HasSubstr("INVALID_ARGUMENT"));
    EXPECT_THAT(refusal_of([&] { submit(foreign.data(), true); }), HasSubstr("INVALID_ARGUMENT"));
    EXPECT_THAT(refusal_of([&] { submit(memory.get() + 4090, true); }), HasSubstr("INVALID_ARGUMENT"));
    EXPECT_NO_THROW(submit(memory.get(), true));
}

}  // namespace
}  // namespace opennpu::testing
