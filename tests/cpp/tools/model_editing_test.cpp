#include <fmt/format.h>

#include <openvino/core/graph_util.hpp>
#include <openvino/op/relu.hpp>

#include "support.hpp"
#include "tools/models/model_editing.hpp"

namespace opennpu::testing {
namespace {

/// A model with inputs i0, i1, ... and outputs o0, o1, ...
std::shared_ptr<ov::Model> model_with_many_ports(std::size_t count) {
    ov::ParameterVector inputs;
    ov::OutputVector outputs;
    for (std::size_t index = 0; index < count; ++index) {
        inputs.push_back(std::make_shared<ov::op::v0::Parameter>(ov::element::f32, ov::PartialShape{-1, 2}));
        inputs.back()->output(0).set_names({fmt::format("i{}", index)});
        outputs.emplace_back(std::make_shared<ov::op::v0::Relu>(inputs.back()));
        outputs.back().set_names({fmt::format("o{}", index)});
    }
    return std::make_shared<ov::Model>(outputs, inputs);
}

/// `item` once for each index, which takes the place of each "{0}".
std::string for_each_port(const char* item, std::size_t count) {
    std::string list;
    for (std::size_t index = 0; index < count; ++index) {
        list += (index != 0 ? "," : "") + fmt::format(fmt::runtime(item), index);
    }
    return list;
}

class ManyPorts : public ::testing::Test {
protected:
    void SetUp() override {
        if (!allocations_so_far()) {
            GTEST_SKIP() << "A sanitizer owns operator new.";
        }
    }

    /// Eight times the ports may take ten times the allocations. `edit` is given a model and its number of inputs.
    template <class Edit>
    static void expect_linear(Edit edit) {
        const auto allocations = [&](std::size_t count) {
            const auto model = model_with_many_ports(count);
            const std::size_t before = allocations_so_far().value_or(0);
            edit(model, count);
            return allocations_so_far().value_or(0) - before;
        };
        allocations(1);  // OpenVINO fills its tables at the first use.
        EXPECT_LT(allocations(400), 10 * allocations(50));
    }
};

TEST_F(ManyPorts, AShapeForEachCostsInProportion) {
    const TemporaryFolder folder;
    expect_linear([&](const auto& model, std::size_t count) {
        const std::string file = folder.path() / fmt::format("{}.xml", count);
        ov::serialize(model, file);
        EXPECT_EQ(read_model_file(file, for_each_port("i{0}[1{0},2]", count))->input(count - 1).get_shape(),
                  (ov::Shape{std::stoul(fmt::format("1{}", count - 1)), 2}));
    });
}

TEST_F(ManyPorts, ATypeAndALayoutForEachCostInProportion) {
    expect_linear([](const auto& model, std::size_t count) {
        cli::CompileFlags flags;
        flags.tensor_types.by_name = for_each_port("i{0}:FP16,o{0}:FP16", count);
        flags.tensor_layouts.by_name = flags.model_layouts.by_name = for_each_port("i{0}:NC,o{0}:NC", count);
        EXPECT_EQ(with_conversions(model, flags)->output(count - 1).get_element_type(), ov::element::f16);
    });
}

TEST(PortNames, ATensorsNameComesBeforeANodesAndAnEarlierPortBeforeALater) {
    const auto model = model_with_many_ports(3);
    model->get_parameters()[0]->set_friendly_name("i2");
    model->get_parameters()[1]->set_friendly_name("twin");
    model->get_parameters()[2]->set_friendly_name("twin");
    const PortFinder finder(std::as_const(*model).inputs());
    EXPECT_EQ(finder.index_of("i2"), 2);
    EXPECT_EQ(finder.index_of("twin"), 1);
    EXPECT_THAT(refusal_of([&] { finder.index_of("i3"); }), ::testing::HasSubstr("it has i0, i1, i2."));
}

}  // namespace
}  // namespace opennpu::testing
