#include "tools/blobs/wrapped_ir.hpp"

#include <fmt/format.h>

#include <pugixml.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/foreign_bundle.hpp"
#include "os/files.hpp"

namespace opennpu {
namespace {

constexpr std::uint64_t kLongestIr = std::uint64_t{256} << 20U;

[[noreturn]] void refuse_ir(const std::string& why) {
    throw Error("The IR that this model wraps cannot be read.", why, "copy its .xml and its .bin again.");
}

bool is_ir_header(std::string_view start) {
    return start.starts_with("<?xml") && start.find("<net ") != std::string_view::npos;
}

/// The rules are those of onnxruntime/onnxruntime-ep-openvino, in `OvComputeInfo::Init` and `IsModelStreamXML`.
std::optional<Reason> obstacle_to(std::string_view xml, bool is_embedded) {
    constexpr std::size_t kHeaderSize = 32;
    if (is_embedded) {
        return Reason{"format", "its IR in a file beside it", "IR that is embedded, which ONNX Runtime refuses",
                      "set embed_mode to 0, and name the .xml in ep_cache_context."};
    }
    if (!is_ir_header(xml.substr(0, kHeaderSize))) {
        return Reason{"format", "IR that starts as OpenVINO writes it",
                      fmt::format("{}, which ONNX Runtime takes for a blob", quote(shortened(xml, kHeaderSize))),
                      "save the model again with OpenVINO, with no byte-order mark or comment at its start."};
    }
    return std::nullopt;
}

/// The offset at which the last constant ends.
std::uint64_t end_of_weights(const pugi::xml_node& net) {
    std::uint64_t end = 0;
    for (const pugi::xpath_node& constant : net.select_nodes(".//layer[@type='Const']/data")) {
        const std::uint64_t offset = constant.node().attribute("offset").as_ullong();
        const std::uint64_t size = constant.node().attribute("size").as_ullong();
        end = std::max(end, offset + std::min(size, ~offset));  // The sum stops at the largest number.
    }
    return end;
}

void require_weights(const std::filesystem::path& file, std::uint64_t size) {
    std::ifstream stream = open_beside_model(file);
    if (const std::uint64_t found = Source(stream).size(); found < size) {
        refuse_ir(fmt::format("{} was cut short: it has {} of {} bytes.", quote(file.string()), found, size));
    }
}

}  // namespace

std::ifstream open_beside_model(const std::filesystem::path& file) {
    try {
        return open_file(file, "The file");
    } catch (const Error& error) {
        throw Error("A file that the model needs cannot be read.",
                    fmt::format("{} cannot be opened: {}", quote(file.string()), error.detail()), error.hint());
    }
}

bool starts_as_ir(const Source& context) {
    constexpr std::uint64_t kLongestPreamble = 4096;
    const std::string start = context.read(0, std::min(context.size(), kLongestPreamble));
    return (is_ir_header(trim(start)) || trim(start).starts_with("<net ")) && !is_hetero_blob(context);
}

WrappedIr WrappedIr::read(const Source& xml, const std::filesystem::path& file) {
    if (xml.size() > kLongestIr) {
        refuse_ir(fmt::format("its XML is larger than the limit of {}.", human_size(kLongestIr)));
    }
    const std::string text = xml.read(0, xml.size());
    pugi::xml_document document;
    if (const auto parsed = document.load_buffer(text.data(), text.size()); !parsed) {
        refuse_ir(fmt::format("its XML is damaged at byte {}: {}.", parsed.offset, parsed.description()));
    }
    const pugi::xml_node net = document.child("net");
    WrappedIr model{.file = file,
                    .name = net.attribute("name").value(),
                    .weights_size = end_of_weights(net),
                    .obstacle = obstacle_to(text, file.empty())};
    for (const pugi::xpath_node& input : net.select_nodes("layers/layer[@type='Parameter']")) {
        const pugi::xml_node data = input.node().child("data");
        model.inputs.push_back({input.node().attribute("name").value(), data.attribute("element_type").value(),
                                data.attribute("shape").value()});
    }
    if (!file.empty() && model.weights_size != 0) {
        require_weights(std::filesystem::path(file).replace_extension(".bin"), model.weights_size);
    }
    return model;
}

bool WrappedIr::has_dynamic_input() const {
    return std::ranges::any_of(
        inputs, [](const Input& input) { return input.shape.find_first_of("?-.") != std::string::npos; });
}

std::string WrappedIr::note() const {
    return file.empty() ? "it embeds OpenVINO IR, which is not compiled. ONNX Runtime takes IR only from a file."
                        : fmt::format("it wraps the OpenVINO IR {}, which each machine compiles when it loads it.",
                                      quote(file.filename().string()));
}

}  // namespace opennpu
