// The report of a release as a page. Its sections are in the order in which a reader asks.
#include <fmt/core.h>

#include <set>

#include "formats/model_report.hpp"
#include "tools/accuracy/metrics.hpp"
#include "tools/blobs/coverage.hpp"
#include "tools/release/layer_plots.hpp"
#include "tools/release/report_style.hpp"
#include "tools/release/report_views.hpp"
#include "tools/terminal/coverage_rows.hpp"
#include "tools/terminal/repair_rows.hpp"

namespace opennpu::cli {
namespace {

using Texts = std::vector<std::string>;

Element add_section(Element body, const char* id, const char* title) {
    const Element section = body.add("section", {{"id", id}});
    section.add("h2", {}, title);
    return section;
}

Element add_cells(Element table, const Texts& cells, const char* tag = "td") {
    const Element row = table.add("tr");
    for (const std::string& cell : cells) {
        row.add(tag, {}, cell);
    }
    return row;
}

Element add_table(Element parent, const Texts& headings) {
    const Element table = parent.add("div", {{"class", "wide"}}).add("table");
    add_cells(table, headings, "th");
    return table;
}

void add_aside(Element parent, const std::string& text) { parent.add("p", {{"class", "quiet message"}}, text); }

/// A status or an outcome as the class that gives it its colour.
std::string class_of(const Json& status) { return join(words(plain(status)), "_"); }

void add_verdict(Element body, const Json& report) {
    const Element verdict = body.add(
        "header", {{"id", "verdict"}, {"class", report["passed"] == true ? "verdict passed" : "verdict failed"}});
    verdict.add("h1", {}, verdict_sentence(report));
    const std::size_t models = report["models"].size();
    add_aside(verdict,
              fmt::format("{} model{} for {} laptop{}. OpenNPU {}, OpenVINO {}, {}.", models, models == 1 ? "" : "s",
                          plain(report["fleet"]["laptops"]), report["fleet"]["laptops"] == 1 ? "" : "s",
                          plain(report["opennpu"]), plain(report["openvino"]), plain(report["compiler"])));
    for (const Json& note : report["notes"]) {
        verdict.add("p").add("b", {{"class", "not_judged"}}, plain(note));
    }
    for (const char* status : {"failed", "not judged"}) {
        for (const Json& model : report["models"]) {
            for (const Json& check : model["checks"]) {
                if (check["status"] == status) {
                    const Element item = verdict.add("p", {{"class", "message"}});
                    item.add("b", {{"class", class_of(status)}},
                             fmt::format("{}, {}: {}. ", plain(model["name"]), plain(check["name"]), status));
                    item.add("span", {}, plain(check["message"]));
                }
            }
        }
    }
}

void add_coverage(Element body, const Json& report) {
    const Element section = add_section(body, "coverage", "The fleet");
    const Json& fleet = report["fleet"];
    const Element bar = section.add("div", {{"class", "bar"}});
    const Element legend = section.add("p", {{"class", "legend"}});
    for (const auto& [key, words] : kOutcomes) {
        if (fleet[key] != 0) {
            bar.add("div", {{"class", key}, {"style", fmt::format("flex: {}", plain(fleet[key]))}});
        }
        legend.add("span", {{"class", key}},
                   fmt::format("{} ({}) {}", plain(fleet[key]), share_text(share_with(fleet, key)), words));
    }
    for (const Obstacle& obstacle : obstacles_in(fleet)) {
        section.add("p", {{"class", "message"}}, obstacle.text());
    }
    std::map<std::string, Texts> models_by_advice;
    for (const Json& model : report["models"]) {
        if (const Json& advice = model["fleet"]["advice"]; !advice.is_null()) {
            models_by_advice[advice["message"]].push_back(model["name"]);
        }
    }
    for (const auto& [advice, models] : models_by_advice) {
        section.add("p", {}, fmt::format("{}: {}", join(models, ", "), advice));
    }
    add_aside(section, "A laptop counts with the model that fares worst on it.");
}

void add_matrix(Element body, const Json& report) {
    constexpr std::size_t kMostRowsInView = 15;
    const Element section = add_section(body, "machines", "Models by machines");
    Texts headings{"Machine", "Laptops"};
    for (const Json& model : report["models"]) {
        headings.push_back(model["name"]);
    }
    Element table = add_table(section, headings);
    const Json& machines = report["fleet"]["machines"];
    for (std::size_t index = 0; index < machines.size(); ++index) {
        if (index == kMostRowsInView) {
            const Element details = section.add("details");
            details.add("summary", {}, fmt::format("{} rarer machines", machines.size() - index));
            table = add_table(details, headings);
        }
        const Element row = add_cells(table, {machines[index]["name"], plain(machines[index]["laptops"])});
        for (const Json& model : report["models"]) {
            const Json& cell = model["fleet"]["machines"][index];
            const std::string outcome = cell["outcome"];
            row.add("td", {{"class", outcome}, {"title", cell["why"].is_null() ? "" : plain(cell["why"])}},
                    join(split(outcome, '_'), " ") + (cell["borrowed"] == true ? " *" : ""));
        }
    }
    if (const Json& laptops = report["fleet"]["on_borrowed_figures"]; laptops != 0) {
        add_aside(section, "* This verdict rests on figures that are borrowed from another driver.");
    }
}

std::string member_cell(const Json& member) {
    if (!member["error"].is_null()) {
        return "failed";
    }
    const Json& estimate = member["estimate_ms"];
    return (estimate.is_null() ? "unknown time, " : fmt::format("{:.3g} ms, ", estimate.get<double>())) +
           human_size(member["size"]);
}

void add_sizes(Element body, const Json& report) {
    const Element section = add_section(body, "sizes", "Sizes and estimates");
    std::set<std::string> platforms;
    for (const Json& model : report["models"]) {
        for (const Json& member : model["build"]["members"]) {
            platforms.insert(plain(member["platform"]));
        }
    }
    Texts headings{"Model", "Bundle", "Shape"};
    for (const std::string& platform : platforms) {
        headings.push_back("Platform " + platform);
    }
    const Element table = add_table(section, headings);
    for (const Json& model : report["models"]) {
        const Json& build = model["build"];
        std::map<std::size_t, Texts> rows;
        for (const Json& member : build["members"]) {
            Texts& row = rows.try_emplace(member["shape_number"], headings.size(), "-").first->second;
            row[0] = rows.size() == 1 ? plain(model["name"]) : "";
            row[1] = rows.size() == 1 && !build["size"].is_null() ? human_size(build["size"]) : "";
            row[2] = member["shape"];
            row[3 + std::distance(platforms.begin(), platforms.find(member["platform"]))] = member_cell(member);
            for (const Json& note : member.value("notes", Json::array())) {
                section.add("p", {{"class", "message"}},
                            fmt::format("{} {} for {}: {}", plain(model["name"]), row[2], plain(member["platform"]),
                                        plain(note)));
            }
        }
        for (const auto& [shape, row] : rows) {
            add_cells(table, row);
        }
    }
    add_aside(section, "A time is the estimate of Intel's compiler for one inference, and was not measured on an NPU.");
}

void add_repairs(Element body, const Json& report) {
    const Element section = add_section(body, "repairs", "Repairs");
    std::optional<Element> table;
    for (const Json& model : report["models"]) {
        std::map<std::string, std::set<std::string>> platforms_by_repair;
        for (const Json& member : model["build"]["members"]) {
            std::vector<Row> rows;
            if (member["error"].is_null()) {
                add_report_rows(rows, member);
            }
            for (const Row& row : rows) {
                platforms_by_repair[(row[0].text == "Split" ? "split: " : "") + row[1].text].insert(
                    plain(member["platform"]));
            }
        }
        for (const auto& [repair, platforms] : platforms_by_repair) {
            add_cells(table ? *table : table.emplace(add_table(section, {"Model", "Repair", "Platforms"})),
                      {model["name"], repair, join(platforms, ", ")});
        }
    }
    if (!table) {
        add_aside(section, "No model was repaired.");
    }
}

void add_accuracy(Element body, const Json& report) {
    const Element section = add_section(body, "accuracy", "Accuracy on the virtual NPU");
    Texts headings{"Model", "Shape", "Output", "Samples"};
    for (const MetricKind& kind : kMetricKinds) {
        headings.emplace_back(kind.name);
    }
    std::optional<Element> table;
    for (const Json& model : report["models"]) {
        for (const Json& run : model["accuracy"].is_null() ? Json::array() : model["accuracy"]["runs"]) {
            for (const Json& output : run["outputs"]) {
                Texts cells{model["name"], run["name"], output["name"], plain(output["samples"])};
                for (const Json& value : output["values"]) {
                    cells.push_back(value.is_null() ? "-" : fmt::format("{:.6g}", value.get<double>()));
                }
                add_cells(table ? *table : table.emplace(add_table(section, headings)), cells);
            }
        }
    }
    add_aside(
        section,
        table ? "top1 is the share over all samples. Each other figure is that of the worst sample, and snr is in dB."
              : "No sample was run.");
}

void add_changes(Element body, const Json& changes) {
    const Element section = add_section(body, "changes", "Changes since the baseline");
    if (changes.empty()) {
        add_aside(section, "Nothing differs.");
        return;
    }
    const Element table = add_table(section, {"Model", "What", "Baseline", "Now"});
    for (const Json& change : changes) {
        add_cells(table, {plain(change["model"]), change["what"], plain(change["before"]), plain(change["after"])});
    }
}

void add_layers(Element body, const Json& report) {
    const Element section = add_section(body, "layers", "Error and time by layer");
    for (const Json& model : report["models"]) {
        const Json& view = model["layers"];
        if (view.is_null() || !view["error"].is_null()) {
            section.add("h3", {}, plain(model["name"]));
            add_aside(section, "Its layers were not measured. " + (view.is_null() ? "" : plain(view["error"])));
            continue;
        }
        section.add("h3", {},
                    fmt::format("{} {}{}", plain(model["name"]), plain(view["shape"]),
                                view["on_samples"] == true ? "" : ", on seeded values"));
        add_layer_plots(section, view);
    }
}

void add_all_checks(Element body, const Json& report) {
    const Element section = add_section(body, "checks", "Checks");
    for (const Json& model : report["models"]) {
        const Element details = section.add("details");
        details.add("summary", {},
                    fmt::format("{}: {} of {} passed", plain(model["name"]), count_checks(model, "passed"),
                                model["checks"].size()));
        const Element table = add_table(details, {"Check", "Status", "Result"});
        for (const Json& check : model["checks"]) {
            const Element row = add_cells(table, {plain(check["name"])});
            row.add("td", {{"class", class_of(check["status"])}}, plain(check["status"]));
            row.add("td").add("span", {{"class", "message"}}, plain(check["message"]));
        }
    }
}

}  // namespace

void write_html(std::ostream& out, const Json& report) {
    pugi::xml_document document;
    const Element body = Element(document).add("body");
    add_verdict(body, report);
    add_coverage(body, report);
    add_matrix(body, report);
    add_sizes(body, report);
    add_repairs(body, report);
    add_accuracy(body, report);
    if (!report["changes"].is_null()) {
        add_changes(body, report["changes"]);
    }
    add_layers(body, report);
    add_all_checks(body, report);
    out << kReportHead;
    // HTML has no empty-element tags, and white space between elements would show.
    document.save(out, "", pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
    out << "\n</html>\n";
}

}  // namespace opennpu::cli
