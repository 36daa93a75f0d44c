#include "tools/user_files/input_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <protozero/pbf_reader.hpp>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/files.hpp"

namespace opennpu {
namespace {

enum OnnxMessage {
    OnnxModel,
    OnnxFunction,
    OnnxGraph,
    OnnxNode,
    OnnxAttribute,
    OnnxSparseTensor,
    OnnxTensor,
    OnnxEntry
};

/// The files that the tensors of an ONNX model name in their `external_data`, in subgraphs and functions too.
std::set<std::string> external_data_of(std::string_view model) {
    // The fields of ONNX's onnx.proto that lead to a tensor: the message, the field's number, and what it holds.
    const std::map<std::pair<OnnxMessage, std::uint32_t>, OnnxMessage> nesting{{{OnnxModel, 7}, OnnxGraph},
                                                                               {{OnnxModel, 25}, OnnxFunction},
                                                                               {{OnnxFunction, 7}, OnnxNode},
                                                                               {{OnnxFunction, 11}, OnnxAttribute},
                                                                               {{OnnxGraph, 1}, OnnxNode},
                                                                               {{OnnxGraph, 5}, OnnxTensor},
                                                                               {{OnnxGraph, 15}, OnnxSparseTensor},
                                                                               {{OnnxNode, 5}, OnnxAttribute},
                                                                               {{OnnxAttribute, 5}, OnnxTensor},
                                                                               {{OnnxAttribute, 6}, OnnxGraph},
                                                                               {{OnnxAttribute, 10}, OnnxTensor},
                                                                               {{OnnxAttribute, 11}, OnnxGraph},
                                                                               {{OnnxAttribute, 22}, OnnxSparseTensor},
                                                                               {{OnnxAttribute, 23}, OnnxSparseTensor},
                                                                               {{OnnxSparseTensor, 1}, OnnxTensor},
                                                                               {{OnnxSparseTensor, 2}, OnnxTensor},
                                                                               {{OnnxTensor, 13}, OnnxEntry}};
    constexpr auto kBytes = protozero::pbf_wire_type::length_delimited;
    std::set<std::string> names;
    std::vector<std::pair<OnnxMessage, protozero::pbf_reader>> open{{OnnxModel, {model.data(), model.size()}}};
    try {
        while (!open.empty()) {
            auto& [type, message] = open.back();
            if (type == OnnxEntry && message.next(1, kBytes) && message.get_view() == "location" &&
                message.next(2, kBytes)) {
                names.insert(message.get_string());
            } else if (!message.next()) {
                open.pop_back();
            } else if (const auto inner = nesting.find({type, message.tag()});
                       inner != nesting.end() && message.wire_type() == kBytes) {
                open.emplace_back(inner->second, message.get_message());
            } else {
                message.skip();
            }
        }
    } catch (const protozero::exception&) {
        // The file has another format or is damaged. Reading it as a model reports that.
    }
    return names;
}

std::vector<std::filesystem::path> files_of(const std::filesystem::path& model) {
    std::vector<std::filesystem::path> files{model};
    const std::string extension = to_lower(model.extension().string());
    if (extension == ".xml" || extension == ".pdmodel") {
        files.push_back(std::filesystem::path(model).replace_extension(extension == ".xml" ? ".bin" : ".pdiparams"));
    } else if (std::error_code ignored; std::filesystem::is_regular_file(model, ignored)) {
        for (const std::string& name : external_data_of(as_text(map_file(model, "The model").bytes))) {
            files.push_back(model.parent_path() / name);
        }
    }
    return files;
}

}  // namespace

void require_no_input(const std::vector<std::filesystem::path>& outputs,
                      const std::vector<std::filesystem::path>& models, std::vector<std::filesystem::path> others) {
    std::error_code ignored;
    const auto is_file = [&](const auto& output) { return std::filesystem::is_regular_file(output, ignored); };
    if (std::ranges::none_of(outputs, is_file)) {
        return;
    }
    std::vector<std::filesystem::path> inputs = std::move(others);
    for (const auto& model : models) {
        std::ranges::copy(files_of(model), std::back_inserter(inputs));
    }
    for (const auto& output : outputs) {
        const auto is_output = [&](const auto& input) { return std::filesystem::equivalent(output, input, ignored); };
        if (is_file(output) && std::ranges::any_of(inputs, is_output)) {
            throw Error(fmt::format("{} would be overwritten.", quote(output.string())),
                        "it is the model, its weights, or another file that this command reads.",
                        "choose another name.");
        }
    }
}

}  // namespace opennpu
