#include "tools/user_files/input_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <protozero/pbf_reader.hpp>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/files.hpp"

namespace opennpu {
namespace {

/// The files that hold the tensors of an ONNX model. A tensor names its file in an entry with the key "location".
/// Tensors can be nested in many ways, so every field is tried as a message: a name too many is harmless here.
std::set<std::string> external_data_of(std::string_view model) {
    constexpr std::uint32_t kValueField = 2;
    constexpr auto kLengthDelimited = protozero::pbf_wire_type::length_delimited;
    std::set<std::string> names;
    std::vector<protozero::pbf_reader> open{{model.data(), model.size()}};
    while (!open.empty()) {
        try {
            protozero::pbf_reader& message = open.back();
            if (!message.next()) {
                open.pop_back();
            } else if (message.wire_type() != kLengthDelimited) {
                message.skip();
            } else if (const protozero::data_view bytes = message.get_view(); bytes != "location") {
                open.emplace_back(bytes);
            } else if (protozero::pbf_reader rest = message; rest.next(kValueField, kLengthDelimited)) {
                names.insert(rest.get_string());
            }
        } catch (const protozero::exception&) {
            open.pop_back();  // This field is text or weights, or the file has another format.
        }
    }
    return names;
}

}  // namespace

std::vector<std::filesystem::path> files_of_model(const std::filesystem::path& model) {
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

void require_no_input(const std::vector<std::filesystem::path>& outputs,
                      const std::vector<std::filesystem::path>& models, std::vector<std::filesystem::path> others) {
    std::error_code ignored;
    const auto is_file = [&](const auto& output) { return std::filesystem::is_regular_file(output, ignored); };
    if (std::ranges::none_of(outputs, is_file)) {
        return;
    }
    for (const auto& model : models) {
        std::ranges::copy(files_of_model(model), std::back_inserter(others));
    }
    for (const auto& output : outputs) {
        const auto is_output = [&](const auto& input) { return std::filesystem::equivalent(output, input, ignored); };
        if (is_file(output) && std::ranges::any_of(others, is_output)) {
            throw Error(fmt::format("{} would be overwritten.", quote(output.string())),
                        "it is the model, its weights, or another file that this command reads.",
                        "choose another name.");
        }
    }
}

}  // namespace opennpu
