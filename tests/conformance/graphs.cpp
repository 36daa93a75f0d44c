#include "driver.hpp"

namespace opennpu::conformance {
namespace {

class Graphs : public Driver {
protected:
    std::string payload_of(ze::GraphHandle* graph) {
        std::size_t size = 0;
        EXPECT_OK(graphs->copy_binary(graph, &size, nullptr));
        std::string payload(size, '\0');
        EXPECT_OK(graphs->copy_binary(graph, &size, reinterpret_cast<std::uint8_t*>(payload.data())));
        return payload;
    }
};

TEST_F(Graphs, ArgumentsAreDescribedWithAShapeForEachBoundedOne) {
    ze::GraphHandle* const graph = compiled(add_one("1..4"));
    ze::GraphProperties properties;
    EXPECT_OK(graphs->get_properties(graph, &properties));
    std::vector<std::string> described;
    ze::ArgumentProperties argument;
    for (std::uint32_t index = 0; index < properties.arguments; ++index) {
        EXPECT_OK(graphs->get_argument_properties(graph, index, &argument));
        described.push_back((argument.direction == ze::Direction::Input ? "in " : "out ") + from_field(argument.name) +
                            " " + std::to_string(argument.dimensions[0]));
    }
    EXPECT_THAT(described,
                ::testing::ElementsAre("in x 4", "in vpux_ie_shape_x 1", "out sum 4", "out vpux_ie_shape_sum 1"));
    EXPECT_EQ(graphs->get_argument_properties(graph, properties.arguments, &argument), Result::InvalidArgument);
}

TEST_F(Graphs, MostDriversLetAPayloadBeFreedOnceItsGraphIsInitialized) {
    std::string payload = payload_of(compiled());
    ze::GraphHandle* graph = nullptr;
    ASSERT_EQ(create_graph(ze::GraphFormat::Native, payload, graph), Result::Success);
    initialized(graph);
    std::fill(payload.begin(), payload.end(), '\0');
    const auto output = numbers(0);
    const Version version = extension(ze::kGraphExtension);
    const bool is_read_again = version >= Version{1, 6} && version < Version{1, 9};
    EXPECT_EQ(inference(graph, {numbers(1).data(), output.data()}).run(),
              is_read_again ? Result::Unknown : Result::Success);
    EXPECT_THAT(values(output), Each(is_read_again ? 0 : 2));
}

TEST_F(Graphs, DamagedPayloadsBadModelsAndBadFlagsAreRefusedWithALog) {
    std::string payload = payload_of(compiled());
    payload.back() = '!';
    std::string model = add_one();
    model.replace(model.find("Add"), 3, "Odd");
    ze::GraphHandle* graph = nullptr;
    const auto log = [&] {
        std::array<char, 4096> text{};
        std::uint32_t size = text.size();
        EXPECT_OK(graphs->get_build_log(nullptr, &size, text.data()));
        return from_field(text);
    };
    EXPECT_EQ(create_graph(ze::GraphFormat::Native, payload, graph), Result::InvalidNativeBinary);
    EXPECT_THAT(log(), HasSubstr("checksum"));
    EXPECT_EQ(create_graph(ze::GraphFormat::Model, model, graph), Result::InvalidArgument);
    EXPECT_THAT(log(), HasSubstr("Odd"));
    EXPECT_EQ(create_graph(ze::GraphFormat::Model, add_one(), graph, R"(--config NO_SUCH="1")"),
              Result::InvalidArgument);
    EXPECT_THAT(log(), HasSubstr("NO_SUCH"));
}

TEST_F(Graphs, ACallThatTheVersionLacksFails) {
    ze::GraphHandle* const graph = compiled();
    const auto from = [&](std::uint16_t minor) {
        return extension(ze::kGraphExtension) >= Version{1, minor} ? Result::Success : Result::UnsupportedFeature;
    };
    ze::GraphProperties2 stages;
    const std::uint8_t* binary = nullptr;
    std::size_t size = 0;
    EXPECT_EQ(graphs->get_binary(graph, &size, &binary), from(7));
    EXPECT_EQ(graphs->get_properties_2(graph, &stages), from(8));
    EXPECT_EQ(graphs->initialize(graph), from(8));
    EXPECT_EQ(graphs->get_supported_options(device, ze::kCompilerOptions, &size, nullptr), from(11));
    EXPECT_EQ(graphs->evict(graph), from(16));
}

}  // namespace
}  // namespace opennpu::conformance
