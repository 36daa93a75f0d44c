// Measures a compiled model's accuracy sample by sample, for `run` and for `release`.
#pragma once

#include <filesystem>

#include "tools/accuracy/metrics.hpp"
#include "tools/accuracy/reference.hpp"
#include "tools/user_files/samples.hpp"

namespace opennpu {

using PortList = std::vector<ov::Output<const ov::Node>>;

/// What the outputs are compared with: the files in a folder, or else the reference of a model.
struct Expectation {
    std::filesystem::path folder;
    std::shared_ptr<const ov::Model> model;
    Tolerance tolerance{};
};

/// Throws `Error` if a limit names no output, or could never fail.
void require_measurable(const PortList& outputs, const std::vector<MetricLimit>& limits);

/// Runs one inference, from the states that a new request has. The outputs are valid until the request's next one.
ov::TensorVector infer_afresh(ov::InferRequest& request, const ov::TensorVector& inputs);

/// It keeps nothing of a sample but figures, so any number of them fits in memory. Each function throws `Error`.
class AccuracyMeter {
public:
    AccuracyMeter(PortList outputs, const std::vector<MetricLimit>& limits, const Expectation& expectation);

    /// `sample` is the file that the inputs are from.
    void measure(const std::filesystem::path& sample, const ov::TensorVector& inputs, const ov::TensorVector& outputs);
    const std::vector<OutputAccuracy>& results() const { return results_; }

private:
    PortList ports_;
    Tolerance tolerance_;
    ExpectedResults expected_;
    std::optional<Reference> reference_;
    /// For each output, whether it is judged by its difference, as one without a limit is.
    std::vector<bool> needs_difference_;
    std::vector<OutputAccuracy> results_;
};

}  // namespace opennpu
