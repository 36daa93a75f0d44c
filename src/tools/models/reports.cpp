#include "tools/models/reports.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "tools/terminal/repair_rows.hpp"

namespace opennpu::cli {
namespace {

Json tensors_json(const std::vector<ReportedTensor>& tensors) {
    Json list = Json::array();
    for (const ReportedTensor& tensor : tensors) {
        list.push_back({{"name", tensor.name}, {"type", tensor.type}, {"shape", tensor.shape}});
    }
    return list;
}

void add_accuracy_rows(std::vector<Row>& rows, const Json& accuracy) {
    std::vector<std::string> values;
    for (const auto& item : accuracy["values"].items()) {
        values.push_back(item.value().is_null() ? item.key() + " -"
                                                : fmt::format("{} {:.6g}", item.key(), item.value().get<double>()));
    }
    if (const std::size_t samples = accuracy["samples"]; samples != 0) {
        rows.push_back({"", fmt::format("on {} sample{}: {}", samples, samples == 1 ? "" : "s", join(values, ", "))});
    }
    for (const Json& check : accuracy["checks"]) {
        const Cell judged = check["passes"] == true ? Cell("passes: ", Tone::Good) : Cell("FAILS: ", Tone::Bad);
        const Cell start = check["passes"].is_null() ? Cell("not judged: ", Tone::Faint) : judged;
        rows.push_back({"", {start.text + plain(check["message"]), start.tone}});
    }
}

void print_layers(const Json& view) {
    std::vector<Row> rows{heading({"NODE", "TYPE", "ERROR", "HEADROOM", "UNIT", "TIME"})};
    for (const Json& layer : view["layers"]) {
        const std::vector<std::string> cells = layer_cells(layer, view["times_unknown"].is_null());
        rows.emplace_back(cells.begin(), cells.end());
    }
    print_line();
    print_table(rows);
    print_line(
        view["times_unknown"].is_null()
            ? fmt::format("\nThe times are the plan of Intel's compiler for platform {}.", plain(view["platform"]))
            : "\nThe times are unknown. " + plain(view["times_unknown"]));
}

void print_run(const Json& report) {
    std::vector<Row> rows{
        {"Device", plain(report["device"])},
        {"Requirements", plain(report["requirements"])},
        {report["imported"] == true ? "Import" : "Compile", fmt::format("{:.1f} ms", report["load_ms"].get<double>())},
        {"First inference",
         fmt::format("{:.1f} ms{}", report["inference_ms"].get<double>(),
                     report["virtual"] == true ? " on the CPU, which says nothing of an NPU's speed" : "")}};
    if (!report["bundle_member"].is_null()) {
        rows.insert(rows.begin() + 1, {"Member", plain(report["bundle_member"])});
    }
    add_report_rows(rows, report);
    for (const auto& [label, key] : {std::pair("Input", "inputs"), std::pair("Output", "outputs")}) {
        for (const Json& port : report[key]) {
            rows.push_back(
                {label, fmt::format("{} {} {}{}", plain(port["name"]), plain(port["type"]), plain(port["shape"]),
                                    port.contains("file") ? ", saved as " + plain(port["file"]) : "")});
            if (port.contains("matches_cpu")) {
                const bool matches = port["matches_cpu"] == true;
                rows.push_back({"",
                                {fmt::format("{} the CPU: the relative difference is {:.3g}, and may be {:.3g}",
                                             matches ? "matches" : "DIFFERS from", port["cpu_difference"].get<double>(),
                                             port["tolerance"].get<double>()),
                                 matches ? Tone::Good : Tone::Bad}});
            }
            if (port.contains("accuracy")) {
                add_accuracy_rows(rows, port["accuracy"]);
            }
        }
    }
    for (const Json& finding : report["findings"]) {
        rows.push_back({"Finding", {plain(finding["message"]), Tone::Bad}});
    }
    print_table(rows);
    if (report.contains("per_layer")) {
        print_layers(report["per_layer"]);
    }
}

std::string shown_value(const Json& entry) {
    constexpr std::size_t kLongest = 72;
    const std::string text =
        entry["available"] == true ? plain(entry["value"]) : "unavailable: " + plain(entry["reason"]);
    const std::string line = text.substr(0, std::min(text.find('\n'), kLongest));
    return line == text ? line : line + "...";
}

void print_properties(const Json& all, bool with_private) {
    std::vector<Row> rows{heading({"KEY", "ACCESS", "SOURCE", "VALUE"})};
    for (const auto& item : all.items()) {
        const Json& entry = item.value();
        if (with_private || entry["public"] == true || (entry["source"] != "default" && entry["source"] != "metric")) {
            rows.push_back({item.key(),
                            plain(entry["mutability"]),
                            plain(entry["source"]),
                            {shown_value(entry), entry["available"] == true ? Tone::Plain : Tone::Faint}});
        }
    }
    print_table(rows);
}

void print_property(const std::string& key, const Json& entry) {
    std::vector<Row> rows{{"key", key}};
    for (const char* field : {"summary", "value", "source", "reason", "hint", "type", "values", "default", "mutability",
                              "mode", "needs", "environment"}) {
        if (entry.contains(field) && !entry[field].is_null()) {
            rows.push_back({field, plain(entry[field])});
        }
    }
    print_table(rows);
}

std::string existing_key(const Json& all, const std::string& typed) {
    std::vector<std::string> keys;
    for (const auto& item : all.items()) {
        if (equal_ignoring_case(item.key(), typed)) {
            return item.key();
        }
        keys.push_back(item.key());
    }
    const auto meant = nearest(typed, keys);
    throw Error(fmt::format("{} is not a property of NPU.", quote(typed)), {},
                meant ? fmt::format("did you mean {}?", *meant) : "`opennpu properties --all` lists them.");
}

}  // namespace

ExitStatus RunReport::print(const RunFlags& flags) {
    Json report{{"file", flags.file.string()},
                {"imported", is_imported},
                {"load_ms", load_ms},
                {"virtual", is_virtual},
                {"requirements", text_or_null(requirements)},
                {"bundle_member", text_or_null(bundle_member)},
                {"inputs", tensors_json(inputs)},
                {"outputs", tensors_json(outputs)},
                {"inference_ms", inference_ms},
                {"device", device},
                {"findings", findings_.take()}};
    report.update(Json::parse(cures.json()));
    for (std::size_t index = 0; index < saved_files.size(); ++index) {
        report["outputs"][index]["file"] = saved_files[index].string();
    }
    for (std::size_t index = 0; index < comparisons.size(); ++index) {
        report["outputs"][index].update({{"cpu_difference", comparisons[index].difference},
                                         {"tolerance", comparisons[index].tolerance},
                                         {"matches_cpu", comparisons[index].matches()}});
    }
    bool passes = std::ranges::all_of(comparisons, &Comparison::matches);
    for (std::size_t index = 0; index < accuracy.size(); ++index) {
        Json& measured = report["outputs"][index]["accuracy"] = accuracy[index].json();
        measured["checks"] = judge_accuracy(measured, limits);
        for (const Json& check : measured["checks"]) {
            passes = passes && check["passes"] != false;
        }
    }
    for (const Json& finding : report["findings"]) {
        passes = passes && !is_failing(finding, !comparisons.empty() || !accuracy.empty());
    }
    if (!accuracy.empty()) {
        report["accurate"] = passes;
    }
    if (layers) {
        report["per_layer"] = layers->json();
    }
    if (!comparisons.empty()) {
        report["matches_cpu"] = passes;
    }
    print_report(report, flags.json, print_run);
    return passes ? Yes : No;
}

void report_reduction(const ReduceFlags& flags, const std::string& reason, const std::vector<ReportedNode>& nodes,
                      std::size_t compiles, bool stopped_early) {
    const std::string file = flags.output.string();
    Json list = Json::array();
    std::vector<Row> rows{heading({"NODE", "TYPE", "SHAPE"})};
    for (const ReportedNode& node : nodes) {
        list.push_back({{"name", node.name}, {"type", node.type}, {"shape", node.shape}});
        rows.push_back({node.name, node.type, node.shape});
    }
    if (flags.json) {
        print_json({{"refused", true},
                    {"reason", reason},
                    {"nodes", list},
                    {"compiles", compiles},
                    {"stopped_early", stopped_early},
                    {"file", text_or_null(file)}});
        return;
    }
    print_line(reason + "\n");
    print_table(rows);
    if (stopped_early) {
        print_line("\nThe search was stopped early, so a smaller part may fail too. Reducing this part continues it.");
    }
    if (!file.empty()) {
        print_line(fmt::format("\n{} holds this part. Its weights, if it has any, are the model's own.", file));
    }
}

void report_nothing_to_reduce(const ReduceFlags& flags) {
    print_line(flags.json ? json_text({{"refused", false}}) : "The model compiles, so there is nothing to reduce.");
}

ExitStatus report_properties(const PropertiesFlags& flags, const std::string& report,
                             const std::optional<std::string>& cache_folder,
                             const std::vector<ConfigProblem>& problems) {
    Json all = Json::parse(report);
    if (cache_folder) {
        all["CACHE_DIR"].update({{"value", *cache_folder}, {"source", "call"}});
    }
    for (Json& entry : all) {
        entry["source"] = entry["source"] == "call" ? Json("config file") : entry["source"];
    }
    const std::string key = flags.key.empty() ? "" : existing_key(all, flags.key);
    if (flags.json) {
        Json list = Json::array();
        for (const auto& [refused, line, message] : problems) {
            list.push_back({{"file", flags.config.string()}, {"line", line}, {"key", refused}, {"message", message}});
        }
        print_json({{"properties", key.empty() ? all : Json{{key, all[key]}}}, {"problems", list}});
    } else if (key.empty()) {
        print_properties(all, flags.all);
    } else {
        print_property(key, all[key]);
    }
    for (const ConfigProblem& problem : problems) {
        print_note(fmt::format("{}, line {}: {}", flags.config.string(), problem.line, problem.message));
    }
    return problems.empty() && (key.empty() || all[key]["available"] == true) ? Yes : No;
}

}  // namespace opennpu::cli
