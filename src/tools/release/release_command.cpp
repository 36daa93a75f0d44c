// `release`: takes each model of a manifest to a bundle for its fleet, tests it, and writes the reports.
#include <fmt/core.h>

#include <deque>

#include "base/version.hpp"
#include "intel_compiler/client/location.hpp"
#include "os/environment.hpp"
#include "os/file_system.hpp"
#include "os/files.hpp"
#include "os/interruption.hpp"
#include "tools/blobs/coverage.hpp"
#include "tools/release/checks.hpp"
#include "tools/release/model_release.hpp"
#include "tools/release/report_views.hpp"
#include "tools/release/stored_report.hpp"
#include "tools/terminal/terminal.hpp"
#include "tools/user_files/input_files.hpp"

namespace opennpu::cli {
namespace {

constexpr std::array kReportFiles{"report.html", "junit.xml", "report.json"};

/// Throws `Error` if the release needs Intel's compiler, and there is none.
std::string compiler_of_release(const std::string& profile) {
    if (!profile.empty()) {
        return "the virtual compiler of " + load_profile(profile).name;
    }
    const std::vector<CompilerLocation> found = find_intel_compilers();
    if (found.empty() && !environment("OPENNPU_COMPILER_LIBRARY")) {
        throw Error(ErrorKind::NoCompiler, "The release needs Intel's compiler.", "it is not installed.",
                    std::string(kInstallAdvice) + " To try a manifest without it, pass --virtual lunar-lake.");
    }
    return found.empty() || found[0].release.empty() ? "Intel's compiler" : "Intel's compiler of " + found[0].release;
}

/// Makes the folder, and keeps a second release out of it for as long as the result lives.
FileDescriptor claim_folder(const std::filesystem::path& folder, const ReleaseFlags& flags) {
    std::error_code ignored;  // If the folder cannot be made, `require_writable` says why.
    std::filesystem::create_directories(folder, ignored);
    for (const char* name : kReportFiles) {
        require_no_input({folder / name}, {}, {flags.manifest});
        OutputFiles::require_writable(folder / name);
    }
    if (FileDescriptor lock = lock_folder(folder, /*waits=*/false)) {
        return lock;
    }
    const auto progress = show_progress("waiting for another release into " + folder.string());
    return lock_folder(folder, /*waits=*/true);
}

const Json& entry_named(const Json& models, const std::string& name) {
    static const Json kNone;
    const auto found =
        std::find_if(models.begin(), models.end(), [&](const Json& model) { return model["name"] == name; });
    return found != models.end() ? *found : kNone;
}

Json notes_of_release(const ReleaseContext& context) {
    Json notes = context.profile.empty() ? Json::array() : Json::array({kVirtualReleaseNote});
    for (const std::filesystem::path& file : entries_of(context.folder, "")) {
        if (file.extension() == ".bundle" &&
            std::ranges::count(context.manifest.models, file.stem().string(), &ManifestModel::name) == 0) {
            notes.push_back(
                fmt::format("{} lies in the folder, and is not part of this release.", file.filename().string()));
        }
    }
    return notes;
}

/// Every model is examined before any is compiled, so that a mistake in the last does not cost the time of the first.
Json release_models(ReleaseContext& context) {
    const Json earlier = earlier_models(context.folder / "report.json", context.tools);
    std::deque<ModelRelease> releases;
    for (const ManifestModel& model : context.manifest.models) {
        releases.emplace_back(model, entry_named(earlier, model.name), context);
    }
    Json entries = Json::array();
    for (const ManifestModel& model : context.manifest.models) {
        // Writing JSON replaces bytes that are no UTF-8. Doing that now lets the seal match the report that is read
        // back.
        Json& entry = entries.emplace_back(Json::parse(json_text(releases[entries.size()].run())));
        entry["checks"] = checks_of(model, entry);
        entry["passed"] = count_checks(entry, "failed") == 0;
    }
    return entries;
}

}  // namespace

ExitStatus release(const ReleaseFlags& flags) {
    const Manifest manifest = Manifest::read(flags.manifest);
    const auto baseline = flags.baseline.empty() ? std::nullopt : std::optional(ReleaseFigures::read(flags.baseline));
    const std::string compiler = compiler_of_release(flags.profile);
    const std::filesystem::path folder = flags.folder.empty() ? flags.manifest.parent_path() / "release" : flags.folder;
    const FileDescriptor lock = claim_folder(folder, flags);
    if (!flags.profile.empty() && is_report_for_hardware(folder / "report.json")) {
        throw Error(fmt::format("The release in {} would be overwritten.", quote(folder.string())),
                    "it is for hardware, and this one is virtual.", "name another folder with -o.");
    }
    ReleaseContext context{manifest, folder, flags.profile, key_of_tools(flags.profile)};

    Json models = release_models(context);
    Json report{
        {"format", kReportFormat},
        {"passed", std::all_of(models.begin(), models.end(), [](Json& each) { return each["passed"] == true; })},
        {"virtual", !flags.profile.empty()},
        {"opennpu", opennpu_version()},
        {"openvino", split(openvino_build(), '-')[0]},
        {"compiler", compiler},
        {"tools", context.tools},
        {"notes", notes_of_release(context)},
        {"changes", nullptr},
        {"fleet", worst_coverage(manifest.machines, models)}};
    report["models"] = std::move(models);
    if (baseline) {
        report["changes"] = ReleaseFigures(report).changes_since(*baseline);
    }
    seal_report(report);
    context.files.add(folder / kReportFiles[0], [&](std::ostream& out) { write_html(out, report); });
    context.files.add(folder / kReportFiles[1], [&](std::ostream& out) { write_junit(out, report); });
    context.files.add(folder / kReportFiles[2], [&](std::ostream& out) { out << json_text(report) << '\n'; });
    note_interruptions();  // Ctrl-C must not fall between two of the files.
    context.files.publish();

    print_report(report, flags.json, print_release);
    if (!flags.json) {
        print_line("The report is " + (folder / kReportFiles[0]).string());
    }
    return report["passed"] == true ? Yes : No;
}

}  // namespace opennpu::cli
