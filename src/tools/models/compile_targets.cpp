#include "tools/models/compile_targets.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "os/side_by_side.hpp"
#include "tools/blobs/candidate.hpp"
#include "tools/terminal/repair_rows.hpp"
#include "tools/user_files/input_files.hpp"

namespace opennpu::cli {
namespace {

void require_device(const CompileFlags& flags) {
    const bool has_id = flags.device.starts_with("NPU.");
    if (flags.device != "NPU" && !has_id &&
        !(flags.device.starts_with("HETERO:") && flags.device.find("NPU") != std::string::npos)) {
        throw Error(fmt::format("The device {} was refused.", quote(flags.device)),
                    "it is no NPU, or like AUTO and MULTI it cannot export a model.",
                    "use NPU, NPU.4000 or HETERO:NPU,CPU.");
    }
    if (is_bundled(flags) && flags.device.starts_with("HETERO:")) {
        throw Error("A bundle holds whole NPU blobs.", "HETERO blobs are not.", "use -d NPU.");
    }
    if (has_id && !flags.platforms.empty()) {
        throw Error(fmt::format("-d {} and --platform conflict.", printable(flags.device)), {}, "use -d NPU.");
    }
}

void require_no_conflict_with_raw(const CompileFlags& flags, bool is_weightless) {
    const std::string raw = flags.raw ? "--raw_blob" : "NPU_EXPORT_RAW_BLOB";
    if (is_bundled(flags)) {
        throw Error("A bundle holds whole NPU blobs.", "raw blobs are not.", fmt::format("leave out {}.", raw));
    }
    if (is_weightless) {
        throw Error(fmt::format("{} and {} conflict.", flags.weightless ? "--weightless" : "ENABLE_WEIGHTLESS", raw),
                    "a raw blob does not record its init graphs, so no plugin could import it.",
                    "leave one of them out.");
    }
}

std::vector<CompileTarget> for_each_shape(const std::vector<CompileTarget>& targets, const CompileFlags& flags) {
    if (!flags.shapes.empty() && !flags.several_shapes.empty()) {
        throw Error("-shape and --shapes conflict.", {}, "give each shape with --shapes.");
    }
    if (is_bundled(flags) && targets.size() * shapes_of(flags).size() > kMostBundleMembers) {
        throw Error("The bundle would have too many members.",
                    fmt::format("each target needs one for each shape, and the limit is {}.", kMostBundleMembers),
                    "make several bundles.");
    }
    std::vector<CompileTarget> all;
    for (std::size_t shape = 0; shape < shapes_of(flags).size(); ++shape) {
        for (const CompileTarget& target : targets) {
            all.emplace_back(target).shape = shape;
        }
    }
    return all;
}

void report_compile(const CompileFlags& flags, const std::vector<CompileTarget>& targets) {
    Json blobs = Json::array();
    std::vector<Row> rows;
    for (const CompileTarget& target : targets) {
        blobs.push_back({{"file", target.output.string()},
                         {"virtual", !target.profile.empty()},
                         {"requirements", text_or_null(target.requirements)},
                         {"shape", target.shape_text},
                         {"estimate_ms", or_null(target.estimate_ms)},
                         {"notes", target.notes}});
        blobs.back().update(Json::parse(target.cures.json()));
        rows.push_back({target.output.string(), target.requirements, estimate_text(or_null(target.estimate_ms)),
                        target.profile.empty() ? "" : "(virtual: it does not run on hardware)"});
        if (flags.several_shapes.size() > 1) {
            rows.back().emplace(rows.back().begin() + 1, target.shape_text);
        }
        for (const std::string& note : target.notes) {
            print_note(fmt::format("member {}: {}", blobs.size() - 1, note));
        }
    }
    if (flags.json) {
        print_json({{"blobs", blobs}});
        return;
    }
    print_table(rows);
    // The targets mostly need the same cures, which are then shown once.
    std::vector<Row> cures;
    for (const Json& blob : blobs) {
        std::vector<Row> own;
        add_report_rows(own, blob);
        std::ranges::copy_if(own, std::back_inserter(cures), [&](const Row& row) {
            return std::ranges::none_of(cures, [&](const Row& shown) { return shown[1].text == row[1].text; });
        });
    }
    print_table(cures);
}

}  // namespace

std::vector<CompileTarget> plan_targets(const CompileFlags& flags, bool is_raw, bool is_weightless,
                                        std::vector<std::filesystem::path> other_inputs) {
    require_device(flags);
    if (is_raw) {
        require_no_conflict_with_raw(flags, is_weightless);
    }
    const std::filesystem::path output =
        flags.output.empty() ? flags.model.filename().replace_extension(is_bundled(flags) ? ".bundle" : ".blob")
                             : flags.output;
    if (is_standard_output(output) && !is_bundled(flags) && (flags.profiles.size() > 1 || flags.platforms.size() > 1)) {
        throw Error("Several blobs cannot go to standard output.", {}, "name a file with -o.");
    }
    const auto or_one_empty = [](const std::vector<std::string>& list) {
        return list.empty() ? std::vector<std::string>(1) : list;
    };
    std::vector<CompileTarget> targets;
    std::vector<std::filesystem::path> files;
    for (const std::string& profile : or_one_empty(flags.profiles)) {
        for (const std::string& platform : or_one_empty(flags.platforms)) {
            std::string name = output.stem().string();
            name += flags.profiles.size() > 1 ? "." + load_profile(profile).name : "";
            name += flags.platforms.size() > 1 ? "." + platform : "";
            std::replace(name.begin(), name.end(), '/', '_');
            const auto path = output.parent_path() / (name + output.extension().string());
            if (std::ranges::count(files, path) != 0) {
                throw Error(fmt::format("{} would be overwritten.", quote(path.string())),
                            "it is another target's blob.", "name each target once.");
            }
            files.push_back(path);
            targets.push_back({profile, platform, is_bundled(flags) ? output : path});
        }
    }
    const std::vector<std::filesystem::path> outputs = is_bundled(flags) ? std::vector{output} : files;
    other_inputs.push_back(flags.config);
    require_no_input(outputs, {flags.model}, std::move(other_inputs));
    std::for_each(outputs.begin(), outputs.end(), OutputFiles::require_writable);
    return for_each_shape(targets, flags);
}

std::size_t compiles_at_once(std::uint64_t weights, bool is_virtual) {
    // For four models with up to 360 MiB of weights, this process and Intel's compiler together stayed below 0.5 GiB
    // and 4 times the weights. A virtual compile mostly copies the weights, so more than two would only take memory.
    const std::uint64_t memory_of_one = is_virtual ? 3 * weights + 1 : (std::uint64_t{1} << 29U) + 5 * weights;
    const std::size_t cores = std::min<std::size_t>(usable_cores(), is_virtual ? 2 : SIZE_MAX);
    return std::clamp<std::size_t>(usable_memory() / memory_of_one, 1, cores);
}

void report_targets(const CompileFlags& flags, std::vector<CompileTarget>& targets) {
    if (is_standard_output(targets[0].output)) {  // There the report would become part of the blob.
        return;
    }
    for (CompileTarget& target : targets) {
        if (std::error_code ignored; !is_bundled(flags) && std::filesystem::is_regular_file(target.output, ignored)) {
            target.estimate_ms = Candidate::from_file(target.output, {}).estimate_ms;
        }
    }
    report_compile(flags, targets);
}

}  // namespace opennpu::cli
