// What `run`, `reduce` and `properties` print, as tables or as JSON. They are built for each family of OpenVINO,
// and JSON is slow to compile, so they hand plain values to reports.cpp, which is built once.
#pragma once

#include "formats/model_report.hpp"
#include "tools/accuracy/layers.hpp"
#include "tools/accuracy/metrics.hpp"
#include "tools/models/findings.hpp"
#include "tools/terminal/commands.hpp"

namespace opennpu::cli {

struct ReportedTensor {
    std::string name;
    std::string type;
    std::vector<std::size_t> shape;
};

/// What `run` has seen. Construct it before any virtual NPU or thread is started, as its `FindingsLog` must be.
class RunReport {
public:
    /// Returns `No` if an output differs from the CPU's or misses a limit, or if a finding fails the run.
    ExitStatus print(const RunFlags& flags);

    bool is_imported = false;
    bool is_virtual = false;
    std::string device;
    std::string requirements;
    std::string bundle_member;
    ModelReport cures;
    double load_ms = 0;
    double inference_ms = 0;
    std::vector<ReportedTensor> inputs;
    std::vector<ReportedTensor> outputs;
    /// Each of these three lists is empty, or has an item for each output.
    std::vector<std::filesystem::path> saved_files;
    std::vector<Comparison> comparisons;
    std::vector<OutputAccuracy> accuracy;
    std::vector<MetricLimit> limits;
    std::optional<LayerView> layers;

private:
    FindingsLog findings_{/*is_shared=*/true};
};

struct ReportedNode {
    std::string name;
    std::string type;
    std::string shape;
};
/// `stopped_early` says that the search did not run to its end, so that a smaller part may fail too.
void report_reduction(const ReduceFlags& flags, const std::string& reason, const std::vector<ReportedNode>& nodes,
                      std::size_t compiles, bool stopped_early);
void report_nothing_to_reduce(const ReduceFlags& flags);

/// An entry of a config file that the machine refuses.
struct ConfigProblem {
    std::string key;
    std::size_t line;
    std::string message;
};
/// `report` is the value of OPENNPU_PROPERTY_REPORT, and `cache_folder` is the config file's CACHE_DIR. Returns `No` if
/// there is a problem, or if the key in `flags` is unavailable. Throws `Error` if that key does not exist.
ExitStatus report_properties(const PropertiesFlags& flags, const std::string& report,
                             const std::optional<std::string>& cache_folder,
                             const std::vector<ConfigProblem>& problems);

}  // namespace opennpu::cli
