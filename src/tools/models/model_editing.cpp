#include "tools/models/model_editing.hpp"

#include <fmt/core.h>

#include <openvino/core/preprocess/pre_post_process.hpp>
#include <openvino/frontend/manager.hpp>
#include <openvino/op/constant.hpp>
#include <openvino/op/convert.hpp>
#include <openvino/op/matmul.hpp>
#include <openvino/op/transpose.hpp>
#include <openvino/op/util/multi_subgraph_base.hpp>
#include <openvino/pass/constant_folding.hpp>
#include <openvino/runtime/core.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/shape_texts.hpp"
#include "openvino/model/ports.hpp"
#include "os/files.hpp"
#include "os/own_process.hpp"

namespace opennpu {
namespace {

/// A constant with fewer elements is a setting or a shape, which is worth folding.
constexpr std::size_t kFewestWeights = 1024;

ov::PartialShape parse_shape(const std::string& text) {
    try {
        return ov::PartialShape(text);
    } catch (const std::exception&) {
        throw Error(fmt::format("The shape {} was refused.", quote(text)), "it is not a list of sizes.",
                    "write it like [1,3,224,224] or 1x128.");
    }
}

void reshape_inputs(ov::Model& model, const std::map<std::size_t, ov::PartialShape>& shapes) {
    try {
        model.reshape(shapes);
    } catch (const std::exception& error) {
        throw Error("The model cannot take those shapes.", message_of(error), "check each input's rank and sizes.");
    }
}

ov::element::Type parse_type(const std::string& name) {
    const ElementType* row = find_element_type(name);
    if (row == nullptr) {
        throw Error(fmt::format("The type {} is not known.", quote(name)), {},
                    "use one such as FP32, FP16, BF16, I8, U8, I32, I64 or BOOL.");
    }
    return ov::element::Type(std::string(row->name));
}

ov::Layout parse_layout(const std::string& text) {
    try {
        return ov::Layout(text);
    } catch (const std::exception&) {
        throw Error(fmt::format("The layout {} was refused.", quote(text)), "it does not name axes.",
                    "write it like NCHW.");
    }
}

/// Calls `apply` with the pre-processing or post-processing of each port that `values` names.
template <class Apply>
void for_each_value(const ov::Model& model, ov::preprocess::PrePostProcessor& steps, const cli::PortValues& values,
                    Apply apply) {
    auto ports = model.inputs();
    const std::size_t inputs = ports.size();
    std::vector<std::string> chosen(inputs, values.inputs);
    for (const auto& output : model.outputs()) {
        ports.push_back(output);
        chosen.push_back(values.outputs);
    }
    const PortFinder finder(ports);
    for (const std::string_view item : split(values.by_name, ',')) {
        const std::size_t colon = item.rfind(':');  // A name may hold colons.
        if (colon != std::string_view::npos) {
            chosen[finder.index_of(trim(item.substr(0, colon)))] = trim(item.substr(colon + 1));
        } else if (!trim(item).empty()) {
            throw Error(fmt::format("{} was refused.", quote(item)), "it is not a name and a value.",
                        "write name:value.");
        }
    }
    for (std::size_t index = 0; index < chosen.size(); ++index) {
        if (!chosen[index].empty() && index < inputs) {
            apply(steps.input(index), chosen[index]);
        } else if (!chosen[index].empty()) {
            apply(steps.output(index - inputs), chosen[index]);
        }
    }
}

bool converts_a_constant(const ov::Node& node) {
    return ov::is_type<ov::op::v0::Convert>(&node) && ov::is_type<ov::op::v0::Constant>(node.get_input_node_ptr(0));
}

/// OpenVINO folds constants when it builds a model's pre-processing, which would store weights of 8 bits or fewer in
/// the wide type that they are converted to. This marks their conversions, so that they stay.
void keep_weights_narrow(ov::Model& model) {
    for (const auto& node : model.get_ordered_ops()) {
        if (const auto outer = ov::as_type_ptr<ov::op::util::MultiSubGraphOp>(node)) {
            for (const auto& body : outer->get_functions()) {
                keep_weights_narrow(*body);
            }
        } else if (converts_a_constant(*node) && node->get_input_element_type(0).bitwidth() <= 8 &&
                   ov::shape_size(node->get_input_shape(0)) >= kFewestWeights) {
            ov::pass::disable_constant_folding(node);
        }
    }
}

}  // namespace

GivenShapes GivenShapes::parse(std::string_view shapes) {
    const ShapeTexts texts = ShapeTexts::parse(shapes);
    GivenShapes given;
    for (const auto& [name, text] : texts.named) {
        given.named[name] = parse_shape(text);
    }
    if (texts.for_the_rest) {
        given.for_the_rest = parse_shape(*texts.for_the_rest);
    }
    return given;
}

void reshape_model(ov::Model& model, const GivenShapes& shapes) {
    const auto inputs = std::as_const(model).inputs();
    const PortFinder finder(inputs);
    std::map<std::size_t, ov::PartialShape> wanted;
    for (const auto& [name, shape] : shapes.named) {
        wanted[finder.index_of(name)] = shape;
    }
    for (std::size_t index = 0; shapes.for_the_rest && index < inputs.size(); ++index) {
        wanted.emplace(index, *shapes.for_the_rest);
    }
    if (!wanted.empty()) {
        reshape_inputs(model, wanted);
    }
}

std::shared_ptr<ov::Model> read_model_file(const std::filesystem::path& path, std::string_view shapes) {
    // A TensorFlow model is a folder. Any other is a file, and opening it explains why it cannot be read.
    if (!is_present(path / "saved_model.pb")) {
        open_file(path, "The model");
    }
    const ov::Core core;
    std::shared_ptr<ov::Model> model;
    try {
        const Silence silence;  // OpenVINO tries its readers in turn, and each complains of a file of another kind.
        model = core.read_model(path);
    } catch (const std::exception& error) {
        const Silence silence;
        const bool is_recognized = ov::frontend::FrontEndManager().load_by_model(path.string()) != nullptr;
        throw Error(fmt::format("{} is not a model that OpenVINO can read.", quote(path.string())),
                    is_recognized ? message_of(error) : "none of its readers recognizes the file.",
                    "name an .onnx file, or an IR's .xml with its .bin beside it.");
    }
    reshape_model(*model, GivenShapes::parse(shapes));
    return model;
}

PortFinder::PortFinder(const std::vector<ov::Output<const ov::Node>>& ports) {
    const std::vector<Port> described = describe_ports(ports);
    for (std::size_t index = 0; index < described.size(); ++index) {
        labels_.push_back(printable(described[index].label()));
        for (const std::string& name : described[index].tensor_names) {
            indices_.emplace(name, index);
        }
    }
    for (std::size_t index = 0; index < described.size(); ++index) {
        indices_.emplace(described[index].name, index);
        indices_.emplace(described[index].node_name, index);
    }
}

std::optional<std::size_t> PortFinder::find(std::string_view name) const {
    const auto found = indices_.find(name);
    return found != indices_.end() ? std::optional(found->second) : std::nullopt;
}

std::size_t PortFinder::index_of(std::string_view name) const {
    const auto found = find(name);
    if (!found) {
        throw Error(fmt::format("The model has no port {}.", quote(name)),
                    fmt::format("it has {}.", join(labels_, ", ")), "use one of those names.");
    }
    return *found;
}

std::vector<std::string> set_model_batch(ov::Model& model, std::int64_t batch) {
    std::vector<std::string> fixed;
    std::map<std::size_t, ov::PartialShape> wanted;
    for (std::size_t index = 0; index < model.get_parameters().size(); ++index) {
        const auto input = std::as_const(model).input(index);
        const ov::Layout layout = ov::layout::get_layout(input);
        ov::PartialShape shape = input.get_partial_shape();
        if (shape.rank().is_dynamic() || shape.size() == 0) {
            continue;
        }
        ov::Dimension& size = shape[ov::layout::has_batch(layout) ? ov::layout::batch_idx(layout) : 0];
        if (batch == 1 && size.is_dynamic()) {
            fixed.push_back(describe_port(input).label());
        }
        if (batch != 1 || size.is_dynamic()) {
            size = batch;
            wanted[index] = shape;
        }
    }
    reshape_inputs(model, wanted);
    return fixed;
}

std::optional<Port> find_unbounded_input(const ov::Model& model) {
    for (const Port& input : describe_ports(model.inputs())) {
        if (std::ranges::count(input.shape, Dimension::kUnbounded, &Dimension::most) != 0) {
            return input;
        }
    }
    return std::nullopt;
}

std::shared_ptr<ov::Model> with_conversions(const std::shared_ptr<ov::Model>& model, const cli::CompileFlags& flags) {
    keep_weights_narrow(*model);
    ov::preprocess::PrePostProcessor steps(model);
    for_each_value(*model, steps, flags.tensor_types,
                   [](auto& port, const std::string& type) { port.tensor().set_element_type(parse_type(type)); });
    for_each_value(*model, steps, flags.tensor_layouts,
                   [](auto& port, const std::string& layout) { port.tensor().set_layout(parse_layout(layout)); });
    for_each_value(*model, steps, flags.model_layouts,
                   [](auto& port, const std::string& layout) { port.model().set_layout(parse_layout(layout)); });
    try {
        return steps.build();
    } catch (const std::exception& error) {
        throw Error("The types and layouts do not fit the model.", message_of(error),
                    "give each layout as many axes as its port has.");
    }
}

void fold_small_conversions(ov::Model& model) {
    for (const auto& node : model.get_ordered_ops()) {
        if (converts_a_constant(*node) && ov::shape_size(node->get_input_shape(0)) < kFewestWeights &&
            node->get_input_element_type(0) == ov::element::f16) {
            ov::pass::enable_constant_folding(node);
            if (ov::OutputVector folded(1); node->constant_fold(folded, node->input_values())) {
                node->output(0).replace(folded[0]);
            }
        }
    }
}

void transpose_weights(ov::Model& model) {
    using ov::op::v0::Constant;
    for (const auto& node : model.get_ordered_ops()) {
        const auto product = ov::as_type_ptr<ov::op::v0::MatMul>(node);
        if (!product || product->get_transpose_b()) {
            continue;
        }
        // Weights that are stored in f16 reach the product through a conversion.
        const auto conversion = ov::as_type_ptr<ov::op::v0::Convert>(node->get_input_node_shared_ptr(1));
        const ov::Input<ov::Node> reader =
            conversion && conversion->get_output_target_inputs(0).size() == 1 ? conversion->input(0) : node->input(1);
        const auto weights = ov::as_type_ptr<Constant>(reader.get_source_output().get_node_shared_ptr());
        if (!weights || weights->get_shape().size() != 2 || weights->get_output_target_inputs(0).size() != 1 ||
            weights->get_element_type().bitwidth() < 8) {
            continue;
        }
        const auto transposing =
            std::make_shared<ov::op::v1::Transpose>(weights, Constant::create(ov::element::i64, {2}, {1, 0}));
        if (ov::OutputVector folded(1); transposing->constant_fold(folded, transposing->input_values())) {
            reader.replace_source_output(folded[0]);
            product->set_transpose_b(true);
            reader.get_node()->validate_and_infer_types();
        }
    }
}

}  // namespace opennpu
