// `reduce`: cuts a model down to a small part that the compiler refuses for the same reason.
#include <fmt/core.h>

#include <openvino/pass/serialize.hpp>

#include "base/text.hpp"
#include "intel_compiler/client/location.hpp"
#include "os/output_files.hpp"
#include "tools/models/model_editing.hpp"
#include "tools/models/offline_compiler.hpp"
#include "tools/models/reduction.hpp"
#include "tools/models/reports.hpp"
#include "tools/terminal/terminal.hpp"
#include "tools/user_files/input_files.hpp"

namespace opennpu::cli {
namespace {

/// Returns the letters of a refusal's first line. Names in quotes, shapes in brackets and numbers are left out, since
/// they change as the model shrinks.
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
    // The user has named only the .xml. A .bin is replaced only if it belongs to an IR of that name.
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
    const auto model = read_model_file(flags.model, flags.shapes);
    ov::AnyMap properties;
    // Prefer the compiler that has a process of its own. The driver's would crash this one, and hides its reasons.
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
    std::jthread progress = show_progress("reducing");
    if (const auto refusal = refusal_of(trivial_model())) {  // Then the setup is at fault, and not the model.
        throw Error(*refusal);
    }
    compiles = 0;
    std::optional<Error> refusal = refusal_of(model);
    if (!refusal) {
        progress = {};
        report_nothing_to_reduce(flags);
        return No;
    }
    const Reduction small = reduce_model(model, [&, pattern = pattern_of(*refusal)](const auto& part) {
        const auto found = refusal_of(part);
        return found && pattern_of(*found) == pattern && (refusal = found);
    });
    progress = {};
    std::vector<ReportedNode> nodes;
    for (const auto& node : small.operations) {
        nodes.push_back(
            {node->get_friendly_name(), node->get_type_name(), node->get_output_partial_shape(0).to_string()});
    }
    if (!flags.output.empty()) {
        write_model(small.model, flags.output);
    }
    report_reduction(flags, refusal->reason(), nodes, compiles);
    return Yes;
}

}  // namespace opennpu::cli
