#include "tools/user_files/input_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/source.hpp"
#include "os/files.hpp"

namespace opennpu {
namespace {

/// An ONNX tensor names its file in an entry with the key "location". A search for that finds them at any depth.
std::set<std::string> external_data_of(const std::filesystem::path& model) {
    constexpr std::string_view kKey = "\x0a\x08location\x12";
    constexpr std::uint64_t kLongestEntry = kKey.size() + 2 + (1U << 14U);  // With a length of one or two bytes.
    std::ifstream stream = open_file(model, "The model");
    const Source file(stream);
    std::set<std::string> names;
    file.for_each_piece([&](std::uint64_t offset, std::uint64_t size) {
        std::string piece = file.read(offset, std::min(size + kLongestEntry, file.size() - offset));
        piece.append(2, '\0');
        for (std::size_t at = piece.find(kKey); at < size; at = piece.find(kKey, at + 1)) {
            const Bytes length = as_bytes(piece).subspan(at + kKey.size(), 2);
            const bool is_short = length[0] < 0x80;
            names.insert(piece.substr(at + kKey.size() + (is_short ? 1 : 2),
                                      is_short ? length[0] : length[0] % 0x80 + length[1] * 0x80));
        }
    });
    return names;
}

std::vector<std::filesystem::path> files_of(const std::filesystem::path& model) {
    std::vector<std::filesystem::path> files{model};
    const std::string extension = to_lower(model.extension().string());
    if (extension == ".xml" || extension == ".pdmodel") {
        files.push_back(std::filesystem::path(model).replace_extension(extension == ".xml" ? ".bin" : ".pdiparams"));
    } else if (std::error_code ignored; std::filesystem::is_regular_file(model, ignored)) {
        for (const std::string& name : external_data_of(model)) {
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
    if (std::none_of(outputs.begin(), outputs.end(), is_file)) {
        return;
    }
    std::vector<std::filesystem::path> inputs = std::move(others);
    for (const auto& model : models) {
        std::ranges::copy(files_of(model), std::back_inserter(inputs));
    }
    for (const auto& output : outputs) {
        const auto is_output = [&](const auto& input) { return std::filesystem::equivalent(output, input, ignored); };
        if (is_file(output) && std::any_of(inputs.begin(), inputs.end(), is_output)) {
            throw Error(fmt::format("{} would be overwritten.", quote(output.string())),
                        "it is the model, its weights, or another file that this command reads.",
                        "choose another name.");
        }
    }
}

}  // namespace opennpu
