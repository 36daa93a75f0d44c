#include <fmt/core.h>

#include <openvino/pass/serialize.hpp>

#include "base/text.hpp"
#include "intel_compiler/client/location.hpp"
#include "os/output_files.hpp"
#include "tools/models/dispatch.hpp"
#include "tools/models/model_editing.hpp"
#include "tools/models/offline_compiler.hpp"
#include "tools/models/reduction.hpp"
#include "tools/terminal/terminal.hpp"
#include "tools/user_files/input_files.hpp"

namespace opennpu::cli {
namespace {

/// The words of a refusal's first reasons, without the names, shapes and numbers that change as a model shrinks.
std::string pattern_of(const Error& refusal) {
    const std::string reason = refusal.reason();
    std::string pattern;
    int depth = 0;
    bool in_quotes = false;
    for (const char letter : reason.substr(0, reason.find('\n'))) {
        in_quotes = in_quotes != (letter == '"');
        depth += std::string_view("([<").find(letter) != std::string_view::npos ? 1 : 0;
        pattern.append(depth == 0 && !in_quotes && std::isalpha(static_cast<unsigned char>(letter)) != 0 ? 1 : 0,
                       letter);
        depth -= depth > 0 && std::string_view(")]>").find(letter) != std::string_view::npos ? 1 : 0;
    }
    return pattern;
}

void require_free_output(const ReduceFlags& flags) {
    if (flags.output.extension() != ".xml") {
        throw Error(fmt::format("{} was refused.", quote(flags.output.string())), "the part is written as IR.",
                    "end its name with .xml.");
    }
    const auto weights = std::filesystem::path(flags.output).replace_extension(".bin");
    require_no_input({flags.output, weights}, {flags.model}, {flags.config});
    OutputFiles::require_writable(flags.output);
    // The user has named only the .xml. A .bin without it is no half of the IR that is to be replaced.
    if (std::error_code ignored;
        std::filesystem::exists(weights, ignored) && !std::filesystem::exists(flags.output, ignored)) {
        throw Error(fmt::format("{} would be overwritten.", quote(weights.string())),
                    "the part's weights go beside its .xml.", "choose another name.");
    }
}

void write_model(const std::shared_ptr<ov::Model>& model, const std::filesystem::path& path) {
    std::ostringstream xml;
    OutputFiles files;
    files.add(std::filesystem::path(path).replace_extension(".bin"),
              [&](std::ostream& weights) { ov::pass::Serialize(xml, weights).run_on_model(model); });
    files.add(path, [&](std::ostream& out) { out << xml.str(); });
    files.publish();
}

}  // namespace

Status reduce(const ReduceFlags& flags) {
    if (!flags.output.empty()) {
        require_free_output(flags);
    }
    const ConfigFile config = ConfigFile::read(flags.config).without_cache();
    OfflineCompiler compiler(flags.profile, flags.platform, config);
    ov::Core reader;
    const auto model = read_model_file(reader, flags.model);
    if (!flags.shapes.empty()) {
        reshape_model(*model, flags.shapes);
    }
    ov::AnyMap properties;
    // A driver's compiler runs in this process: its crash would be ours, and its reasons are not caught.
    if (flags.profile.empty() && !find_intel_compilers().empty() &&
        !config.properties().contains("NPU_COMPILER_TYPE")) {
        properties["NPU_COMPILER_TYPE"] = "PLUGIN";
    }
    std::size_t compiles = 0;
    const auto refusal_of = [&](const std::shared_ptr<ov::Model>& part) -> std::optional<Error> {
        ++compiles;
        try {
            compiler.compile(part, "NPU", properties);
            return std::nullopt;
        } catch (const Error& error) {
            // If only this machine's driver refuses the blob, the compiler has taken the model.
            const bool has_blob = error.kind() == ErrorKind::UnusableBlob || error.kind() == ErrorKind::NotExecutable;
            return has_blob ? std::nullopt : std::optional(error);
        }
    };
    std::optional<Progress> progress(std::in_place, "reducing");
    if (const auto refusal = refusal_of(trivial_model())) {  // The model is not at fault.
        throw Error(*refusal);
    }
    compiles = 0;
    std::optional<Error> refusal = refusal_of(model);
    if (!refusal) {
        progress.reset();
        flags.json ? print_json({{"refused", false}})
                   : print_line("The model compiles, so there is nothing to reduce.");
        return No;
    }
    const Reduction small = reduce_model(model, [&, pattern = pattern_of(*refusal)](const auto& part) {
        const auto found = refusal_of(part);
        return found && pattern_of(*found) == pattern && (refusal = found);
    });
    progress.reset();
    Json nodes = Json::array();
    std::vector<Row> rows{heading({"NODE", "TYPE", "SHAPE"})};
    for (const auto& node : small.operations) {
        const std::string shape = node->get_output_partial_shape(0).to_string();
        nodes.push_back({{"name", node->get_friendly_name()}, {"type", node->get_type_name()}, {"shape", shape}});
        rows.push_back({node->get_friendly_name(), node->get_type_name(), shape});
    }
    if (!flags.output.empty()) {
        write_model(small.model, flags.output);
    }
    if (flags.json) {
        print_json({{"refused", true},
                    {"reason", refusal->reason()},
                    {"nodes", nodes},
                    {"compiles", compiles},
                    {"file", text_or_null(flags.output.string())}});
        return Yes;
    }
    print_line(refusal->reason() + "\n");
    print_table(rows);
    if (!flags.output.empty()) {
        print_line(fmt::format("\n{} holds this part. Its weights, if it has any, are the model's own.",
                               flags.output.string()));
    }
    return Yes;
}

}  // namespace opennpu::cli
