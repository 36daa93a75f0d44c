#include "virtual_npu/compiler/flag_parser.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace opennpu::virtual_npu {
namespace {

std::string current_name(std::string_view key, Version compiler) {
    if (compiler >= Version{5, 0}) {
        return std::string(key);
    }
    if (key.starts_with("NPU_")) {
        throw Error(fmt::format("Compiler {} does not know the option {}.", compiler.short_text(), quote(key)));
    }
    const std::string_view prefix = compiler < Version{4, 0} ? "VPUX_" : "VPU_";
    return key.starts_with(prefix) ? fmt::format("NPU_{}", key.substr(prefix.size())) : std::string(key);
}

}  // namespace

ParsedFlags ParsedFlags::parse(std::string_view text, Version compiler) {
    constexpr std::string_view kConfig = "--config";
    ParsedFlags flags;
    bool in_config = false;
    for (text = trim(text); !text.empty(); text = trim(text)) {
        if (!in_config && text.starts_with(kConfig)) {
            in_config = true;
            text.remove_prefix(kConfig.size());
            continue;
        }
        const std::size_t equals = text.find("=\"");
        const std::size_t end = equals == std::string_view::npos ? equals : text.find('"', equals + 2);
        const std::string_view key = text.substr(0, equals);
        if (end == std::string_view::npos || key.find_first_of(" \"") != std::string_view::npos) {
            throw Error("The build flags are malformed.",
                        fmt::format("KEY=\"VALUE\" was expected at {}.", quote(text)));
        }
        auto& entry = in_config ? flags.options[current_name(key, compiler)] : flags.ports[std::string(key)];
        entry = text.substr(equals + 2, end - equals - 2);
        text.remove_prefix(end + 1);
    }
    return flags;
}

std::string ParsedFlags::text() const {
    std::string text;
    for (const char* flag : {"--inputs_precisions", "--inputs_layouts", "--outputs_precisions", "--outputs_layouts"}) {
        text += ports.contains(flag) ? fmt::format(R"({}="{}" )", flag, ports.at(flag)) : "";
    }
    text += "--config";
    for (const auto& [key, value] : options) {
        text += fmt::format(R"( {}="{}")", key, value);
    }
    return text;
}

}  // namespace opennpu::virtual_npu
