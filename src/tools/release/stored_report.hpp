// report.json as a later release reads it: as its cache, or as a baseline. docs/releasing.md lists the fields.
#pragma once

#include <filesystem>

#include "base/json.hpp"

namespace opennpu::cli {

inline constexpr int kReportFormat = 1;

/// Adds the checksum by which `earlier_models` knows a report that nobody has edited.
void seal_report(Json& report);

/// The `models` of the report in that file. The list is empty unless it is whole, and these very `tools` wrote it.
Json earlier_models(const std::filesystem::path& file, const std::string& tools);

/// Whether that file is the report of a release that is not virtual.
bool is_report_for_hardware(const std::filesystem::path& file);

/// The figures of a release that are worth comparing.
class ReleaseFigures {
public:
    /// Throws `Error` if the file is no report of a release.
    static ReleaseFigures read(const std::filesystem::path& file);
    explicit ReleaseFigures(const Json& report);

    /// A list of objects with `model`, `what`, `before` and `after`. A side that lacks the figure has null.
    Json changes_since(const ReleaseFigures& baseline) const;

private:
    void add_model(const Json& model);

    /// By model, and then by what each is of. Each is text, rounded as it is shown.
    std::map<std::string, std::map<std::string, std::string>> figures_;
};

}  // namespace opennpu::cli
