#include <set>

#include "base/xml.hpp"
#include "damage.hpp"
#include "formats/model_parts.hpp"
#include "openvino/model/addressed_model.hpp"
#include "openvino/model/constant_nodes.hpp"
#include "openvino/model/serialized_model.hpp"

namespace opennpu::testing {
namespace {

/// A model with random weights, whose name needs escaping in XML and may outgrow the room that is kept for the XML.
std::shared_ptr<ov::Model> any_weighted_model(Dice& dice) {
    const auto input = std::make_shared<ov::op::v0::Parameter>(ov::element::u8, ov::Shape{1 + dice.below(3000)});
    ov::Output<ov::Node> last = input;
    for (std::size_t left = dice.below(4); left > 0; --left) {
        std::vector<std::uint8_t> weights(input->get_shape()[0]);
        std::ranges::generate(weights, [&] { return static_cast<std::uint8_t>(dice.below(256)); });
        last = std::make_shared<ov::op::v1::Add>(
            last, ov::op::v0::Constant::create(ov::element::u8, input->get_shape(), weights));
    }
    const std::string name = "m" + dice.text(dice.below(2) == 0 ? 10 : 9000, "ab <>&\"'\t\n");
    return std::make_shared<ov::Model>(ov::OutputVector{last}, ov::ParameterVector{input}, name);
}

std::multiset<std::string> all_weights_of(const ov::Model& model) {
    std::multiset<std::string> weights;
    for (const auto& constant : constants_in(model)) {
        weights.emplace(as_text(bytes_in(*constant)));
    }
    return weights;
}

std::string unchanged(const std::string& value) { return value; }

TEST(SerializedModels, OpenVinoReadsBackTheSameModel) {
    const ov::Core core;
    Dice dice;
    for (int round = 0; round < 40; ++round) {
        const auto written = any_weighted_model(dice);
        const SharedBytes buffer = serialize_model(written, {7, 4});
        const ModelParts parts = ModelParts::of(buffer.bytes);
        ov::Tensor weights(ov::element::u8, {parts.weights.size()});
        std::ranges::copy(parts.weights, weights.data<std::uint8_t>());
        const auto read = core.read_model(std::string(as_text(parts.xml)), weights);
        EXPECT_EQ(read->get_friendly_name(), written->get_friendly_name());
        EXPECT_EQ(read->get_ops().size(), written->get_ops().size());
        EXPECT_EQ(all_weights_of(*read), all_weights_of(*written));
        EXPECT_THAT(select_in_xml(as_text(parts.xml), "/net/@name"),
                    ::testing::ElementsAre(written->get_friendly_name()));
        EXPECT_EQ(with_xml_attributes(as_text(parts.xml), "//@*", unchanged), as_text(parts.xml));
    }
}

TEST(SerializedModels, ADamagedOneIsRefusedOrHasItsPartsInsideIt) {
    Dice dice;
    for (int round = 0; round < 20; ++round) {
        const std::string sound(as_text(serialize_model(any_weighted_model(dice), {7, 4}).bytes));
        for (int accident = 0; accident < 100; ++accident) {
            EXPECT_THROW(ModelParts::of(as_bytes(sound).first(dice.below(sound.size()))), Error);
            // Every other accident hits the head, which holds the sizes.
            const std::size_t reach = accident % 2 == 0 ? 16 : sound.size();
            const std::string buffer = damaged(sound.substr(0, reach), dice) + sound.substr(reach);
            is_refused([&] {
                const ModelParts parts = ModelParts::of(as_bytes(buffer));
                EXPECT_LE(parts.xml.size() + parts.weights.size(), buffer.size());
                select_in_xml(as_text(parts.xml), "//layer");
                with_xml_attributes(as_text(parts.xml), "//@name", unchanged);
            });
        }
    }
}

TEST(SerializedModels, AddressesTakeThePlaceOfWeightsAndStayOutOfTheCacheKey) {
    const auto one = add_one({1, 64}, /*full_weights=*/true);
    const auto other = add_one({1, 64}, /*full_weights=*/true);
    for (const auto& model : {one, other}) {
        model->get_results()[0]->set_friendly_name("result");
        constants_in(*model)[0]->set_friendly_name("ones");
    }
    const SharedBytes addressed = serialize_addresses(one, {8, 0});
    EXPECT_THAT(std::string(as_text(addressed.bytes)), HasSubstr(R"( offset="0" size="0")"));
    EXPECT_EQ(key_without_addresses(addressed.bytes, *one),
              key_without_addresses(serialize_addresses(other, {8, 0}).bytes, *other));
}

}  // namespace
}  // namespace opennpu::testing
