#include "plugin/compile/build_flags.hpp"

#include <fmt/format.h>

#include <openvino/op/identity.hpp>

#include "base/text.hpp"

namespace opennpu {
namespace {

// The first compiler version that no longer needs each workaround. Intel's plugin writes the same flags and has such
// workarounds in src/plugins/intel_npu/src/compiler_adapter/src/model_serializer.cpp of OpenVINO.
constexpr Version kKnowsVpuPrefix{4, 0};
constexpr Version kKnowsNpuPrefix{5, 0};
constexpr Version kKnowsOptimizationLevel{5, 7};
constexpr Version kTakesPortIndices{5, 9};
constexpr Version kKnowsIdentity{7, 27};

std::string key_for(const std::string& key, Version compiler) {
    if (compiler >= kKnowsNpuPrefix || !key.starts_with("NPU_")) {
        return key;
    }
    return (compiler >= kKnowsVpuPrefix ? "VPU" : "VPUX") + key.substr(3);
}

std::string value_for(const std::string& key, const std::string& value, Version compiler) {
    if (compiler >= kKnowsOptimizationLevel || key != "NPU_COMPILATION_MODE_PARAMS") {
        return value;
    }
    auto items = words(value);
    std::erase_if(items, [](std::string_view item) {
        return item.starts_with("optimization-level=") || item.starts_with("performance-hint-override=");
    });
    return join(items, " ");
}

/// The node whose name stands for the port in an old compiler's flags.
ov::Node& naming_node(ov::Node& port) { return port.get_input_size() == 0 ? port : *port.get_input_node_ptr(0); }

/// The flags cannot escape a character, so a name that would break them is replaced. Applications do not notice, since
/// they find ports by the names that the blob records.
void make_name_safe(ov::Node& node, std::size_t position) {
    std::string name = node.get_friendly_name();
    const auto unsafe = [](unsigned char letter) { return letter <= ' ' || letter == '"' || letter == '\\'; };
    if (std::ranges::any_of(name, unsafe) || name.find("--") != std::string::npos) {
        std::ranges::replace_if(name, unsafe, '_');
        std::ranges::replace(name, '-', '_');
        node.set_friendly_name(fmt::format("{}_{}", name, position));
    }
}

template <class Nodes>
std::string port_flags(std::string_view side, const Nodes& nodes, Version compiler) {
    constexpr std::array kLayouts{"**SCALAR**", "C", "NC", "CHW", "NCHW", "NCDHW", "BLOCKED"};
    std::vector<std::string> precisions;
    std::vector<std::string> layouts;
    for (const auto& node : nodes) {
        const std::string id =
            compiler >= kTakesPortIndices ? std::to_string(layouts.size()) : naming_node(*node).get_friendly_name();
        precisions.push_back(
            fmt::format("{}:{}", id, find_element_type(node->get_output_element_type(0).get_type_name())->flag));
        layouts.push_back(fmt::format(
            "{}:{}", id, kLayouts.at(std::min(node->get_output_partial_shape(0).size(), kLayouts.size() - 1))));
    }
    return fmt::format(R"(--{0}_precisions="{1}" --{0}_layouts="{2}" )", side, join(precisions, " "),
                       join(layouts, " "));
}

}  // namespace

void adapt_model(ov::Model& model, Version compiler) {
    model.set_rt_info(true, "is_new_api");
    model.set_rt_info(compiler >= kTakesPortIndices, "use_indices_for_io_metadata");
    if (compiler < kKnowsIdentity) {
        for (const auto& node : model.get_ordered_ops()) {
            if (ov::is_type<ov::op::v16::Identity>(node)) {
                node->output(0).replace(node->input_value(0));
            }
        }
    }
    if (compiler < kTakesPortIndices) {
        std::size_t position = 0;
        for (const auto& parameter : model.get_parameters()) {
            make_name_safe(*parameter, position++);
        }
        for (const auto& result : model.get_results()) {
            make_name_safe(naming_node(*result), position++);
        }
    }
}

std::string config_flags(const OptionTexts& options, Version compiler) {
    std::string flags = "--config";
    for (const auto& [key, value] : options) {
        flags += fmt::format(R"( {}="{}")", key_for(key, compiler), value_for(key, value, compiler));
    }
    return flags;
}

std::string build_flags(const ov::Model& model, const OptionTexts& options, Version compiler) {
    return port_flags("inputs", model.get_parameters(), compiler) +
           port_flags("outputs", model.get_results(), compiler) + config_flags(options, compiler);
}

}  // namespace opennpu
