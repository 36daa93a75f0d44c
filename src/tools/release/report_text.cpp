// The report of a release on a terminal, and as JUnit's XML.
#include <fmt/core.h>

#include "formats/model_report.hpp"
#include "tools/blobs/coverage.hpp"
#include "tools/release/markup.hpp"
#include "tools/release/report_views.hpp"
#include "tools/terminal/terminal.hpp"

namespace opennpu::cli {
namespace {

Element add_counted(Element parent, const char* tag, const std::string& name, const Json& checked) {
    const std::size_t failures = count_checks(checked, "failed");
    const std::size_t skipped = count_checks(checked, "not judged");
    return parent.add(tag, {{"name", name},
                            {"tests", std::to_string(count_checks(checked, "passed") + failures + skipped)},
                            {"failures", std::to_string(failures)},
                            {"errors", "0"},
                            {"skipped", std::to_string(skipped)}});
}

void print_checks(const Json& report, const char* status, const char* label) {
    for (const Json& model : report["models"]) {
        for (const Json& check : model["checks"]) {
            if (check["status"] == status) {
                const std::string message = check["message"];
                print_line(fmt::format("\n{} {}: {}\n  {}", label, plain(model["name"]),
                                       printable(plain(check["name"])), join(split(message, '\n'), "\n  ")));
            }
        }
    }
}

void print_changes(const Json& changes) {
    std::vector<Row> rows{heading({"MODEL", "CHANGED", "BASELINE", "NOW"})};
    for (const Json& change : changes) {
        rows.push_back(
            {plain(change["model"]), plain(change["what"]), plain(change["before"]), plain(change["after"])});
    }
    print_line(changes.empty() ? "\nNothing differs from the baseline." : "");
    print_table(changes.empty() ? std::vector<Row>() : rows);
}

}  // namespace

std::size_t count_checks(const Json& model_or_report, const char* status) {
    std::size_t count = 0;
    if (model_or_report.contains("models")) {
        for (const Json& model : model_or_report["models"]) {
            count += count_checks(model, status);
        }
        return count;
    }
    const Json& checks = model_or_report["checks"];
    return std::count_if(checks.begin(), checks.end(), [&](const Json& check) { return check["status"] == status; });
}

std::string verdict_sentence(const Json& report) {
    const std::size_t passed = count_checks(report, "passed");
    const std::size_t failed = count_checks(report, "failed");
    const std::size_t open = count_checks(report, "not judged");
    return (failed != 0 ? fmt::format("The release failed {} of {} checks.", failed, passed + failed)
                        : fmt::format("The release passed {}{} checks.", open == 0 ? "all " : "", passed)) +
           (open != 0 ? fmt::format(" {} more could not be judged.", open) : "");
}

std::string estimates_text(const Json& model) {
    std::vector<double> estimates;
    for (const Json& member : model["build"]["members"]) {
        if (member["error"].is_null() && !member["estimate_ms"].is_null()) {
            estimates.push_back(member["estimate_ms"]);
        }
    }
    if (estimates.empty()) {
        return "unknown";
    }
    const auto [least, most] = std::ranges::minmax(estimates);
    return least == most ? fmt::format("{:.3g} ms", most) : fmt::format("{:.3g} to {:.3g} ms", least, most);
}

void write_junit(std::ostream& out, const Json& report) {
    pugi::xml_document document;
    const Element suites = add_counted(Element(document), "testsuites", "opennpu release", report);
    for (const Json& model : report["models"]) {
        const Element suite = add_counted(suites, "testsuite", model["name"], model);
        for (const Json& check : model["checks"]) {
            const Element test = suite.add("testcase", {{"classname", model["name"]}, {"name", check["name"]}});
            const std::string message = check["message"];
            if (check["status"] == "passed") {
                test.add("system-out", {}, message);
            } else {
                test.add(check["status"] == "failed" ? "failure" : "skipped",
                         {{"message", message.substr(0, message.find('\n'))}}, message);
            }
        }
    }
    document.save(out, "  ");
}

void print_release(const Json& report) {
    std::vector<Row> rows{heading({"MODEL", "VERDICT", "SIZE", "PRECOMPILED", "ESTIMATE"})};
    for (const Json& model : report["models"]) {
        const Json& size = model["build"]["size"];
        rows.push_back({plain(model["name"]),
                        model["passed"] == true ? Cell("passed", Tone::Good) : Cell("FAILED", Tone::Bad),
                        size.is_null() ? "-" : human_size(size), share_text(share_with(model["fleet"], "precompiled")),
                        estimates_text(model)});
    }
    print_table(rows);
    for (const Json& model : report["models"]) {
        for (const Json& member : model["build"]["members"]) {
            for (const Json& note : member.value("notes", Json::array())) {
                print_line(fmt::format("Note on {} {} for {}: {}", plain(model["name"]), plain(member["shape"]),
                                       plain(member["platform"]), plain(note)));
            }
        }
    }
    if (!report["changes"].is_null()) {
        print_changes(report["changes"]);
    }
    print_checks(report, "not judged", "Not judged in");
    print_checks(report, "failed", "FAILED in");
    print_line();
    for (const Json& note : report["notes"]) {
        print_line(plain(note));
    }
    print_line(verdict_sentence(report));
}

}  // namespace opennpu::cli
