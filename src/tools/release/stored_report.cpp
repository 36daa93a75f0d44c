#include "tools/release/stored_report.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/files.hpp"
#include "tools/blobs/coverage.hpp"
#include "tools/release/step_keys.hpp"
#include "tools/terminal/terminal.hpp"

namespace opennpu::cli {
namespace {

Json read_report(const std::filesystem::path& file) {
    constexpr std::size_t kLargestReport = std::size_t{1} << 30U;
    constexpr int kDeepest = JsonDocument::kDeepest;
    const auto within_depth = [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
        return depth <= kDeepest ? true : throw Error("it is nested too deeply.");
    };
    return Json::parse(read_text_file(file, "The report", kLargestReport), within_depth);
}

std::string seal_of_models(const Json& report) { return key_from({report.at("models").dump()}); }

}  // namespace

void seal_report(Json& report) { report["seal"] = seal_of_models(report); }

Json earlier_models(const std::filesystem::path& file, const std::string& tools) {
    try {
        Json report = read_report(file);
        if (report.at("tools") == tools && report.at("seal") == seal_of_models(report)) {
            return std::move(report["models"]);
        }
    } catch (const std::exception&) {  // Without an earlier report, everything is simply done.
    }
    return Json::array();
}

bool is_report_for_hardware(const std::filesystem::path& file) {
    try {
        return read_report(file).at("virtual") == false;
    } catch (const std::exception&) {
        return false;
    }
}

ReleaseFigures ReleaseFigures::read(const std::filesystem::path& file) {
    const std::string summary = fmt::format("The baseline {} was refused.", quote(file.string()));
    try {
        const Json report = read_report(file);
        if (report.at("format") != kReportFormat) {
            throw Error(
                ErrorKind::UnsupportedFormat,
                fmt::format("it has format {}, and this OpenNPU reads {}.", report["format"].dump(), kReportFormat), {},
                "update OpenNPU.");
        }
        return ReleaseFigures(report);
    } catch (const Error& error) {
        throw error.behind(summary);
    } catch (const Json::exception&) {
        throw Error(summary, "it is not the report of a release, or not a whole one.", "name a release's report.json.");
    }
}

ReleaseFigures::ReleaseFigures(const Json& report) {
    auto& whole = figures_[""];
    for (const char* key : {"opennpu", "openvino", "compiler"}) {
        whole[key] = report.at(key);
    }
    whole["verdict"] = report.at("passed") == true ? "passed" : "failed";
    whole["laptops"] = plain(report.at("fleet").at("laptops"));
    for (const Json& model : report.at("models")) {
        add_model(model);
    }
}

void ReleaseFigures::add_model(const Json& model) {
    auto& figures = figures_[model.at("name")];
    const auto add_number = [&](const std::string& what, const Json& value, const char* unit) {
        if (!value.is_null()) {
            figures[what] = fmt::format("{:.4g}{}", value.get<double>(), unit);
        }
    };
    const Json& build = model.at("build");
    if (!build.at("bundle").is_null()) {
        figures["fingerprint"] = build.at("fingerprint");
        figures["size"] = human_size(build.at("size"));
    }
    for (const Json& member : build.at("members")) {
        const std::string name = fmt::format("{} for {}", plain(member.at("shape")), plain(member.at("platform")));
        if (member.at("error").is_null()) {
            add_number("estimate of " + name, member.at("estimate_ms"), " ms");
            figures["repairs of " + name] = std::to_string(member.at("repairs").size());
            figures["weights of " + name] = member.at("weightless") == true ? "shared" : "its own";
        }
    }
    for (const auto& [key, words] : kOutcomes) {
        figures[fmt::format("laptops that {}", words)] = plain(model.at("fleet").at(key));
    }
    for (const Json& run : model.at("accuracy").is_null() ? Json::array() : model["accuracy"].at("runs")) {
        for (const Json& output : run.at("outputs")) {
            for (const auto& value : output.at("values").items()) {
                add_number(fmt::format("{} of {} {}", value.key(), plain(output.at("name")), plain(run.at("name"))),
                           value.value(), "");
            }
        }
    }
    for (const Json& check : model.at("checks")) {
        figures["check " + plain(check.at("name"))] = check.at("status");
    }
}

Json ReleaseFigures::changes_since(const ReleaseFigures& baseline) const {
    Json changes = Json::array();
    const auto add = [&](const std::string& model, const std::string& what, const Json& before, const Json& after) {
        if (before != after) {
            changes.push_back({{"model", text_or_null(model)}, {"what", what}, {"before", before}, {"after", after}});
        }
    };
    for (const auto& [model, figures] : figures_) {
        const auto earlier = baseline.figures_.find(model);
        if (earlier == baseline.figures_.end()) {
            add(model, "model", nullptr, "added");
            continue;
        }
        std::map<std::string, std::pair<Json, Json>> sides;
        for (const auto& [what, value] : earlier->second) {
            sides[what].first = value;
        }
        for (const auto& [what, value] : figures) {
            sides[what].second = value;
        }
        for (const auto& [what, values] : sides) {
            add(model, what, values.first, values.second);
        }
    }
    for (const auto& [model, figures] : baseline.figures_) {
        if (!figures_.contains(model)) {
            add(model, "model", nullptr, "removed");
        }
    }
    return changes;
}

}  // namespace opennpu::cli
