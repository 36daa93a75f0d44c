// What is measured of each output over many samples, and the limits that a user sets on it. docs/accuracy.md defines
// the metrics. This needs no OpenVINO, and so is built once.
#pragma once

#include <array>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "tools/accuracy/comparison.hpp"

namespace opennpu {

struct MetricKind {
    const char* name;
    bool is_better_if_greater;
};
inline constexpr std::array<MetricKind, 5> kMetricKinds{
    {{"cosine", true}, {"top1", true}, {"snr", true}, {"max_diff", false}, {"difference", false}}};

/// A limit on one metric.
struct MetricLimit {
    /// Takes "cosine >= 0.99" and "cosine:0.99", with "OUTPUT=" in front or not. Throws `Error`.
    static MetricLimit parse(std::string_view text);

    /// Empty for every output.
    std::string output;
    const MetricKind* kind = nullptr;
    double limit = 0;
    /// The value must pass the limit, and not only reach it.
    bool is_strict = false;
};

/// The worst that one output has shown over its samples.
class OutputAccuracy {
public:
    /// `names` are all by which a user may mean the output, with the usual one first.
    explicit OutputAccuracy(std::vector<std::string> names) : names_(std::move(names)) {}

    void add(const std::string& sample, const Comparison& comparison);
    /// An object with `name`, `names`, `samples`, `tolerance`, and for each metric its `values` and its `worst` sample.
    /// A value that is not finite is null.
    nlohmann::ordered_json json() const;

private:
    struct Worst {
        std::optional<double> value;
        std::string sample;
    };

    std::vector<std::string> names_;
    std::size_t samples_ = 0;
    std::array<Worst, kMetricKinds.size()> worst_;
    /// That of the sample with the worst difference.
    double tolerance_ = 0;
    std::uint64_t rows_ = 0;
    std::uint64_t rows_with_same_top_ = 0;
};

/// Holds the `json` of an output to those of `limits` that are meant for it, or without any, to its tolerance. Returns
/// a list of objects with `metric`, `value`, `limit`, `passes` and `message`. `passes` is null if no sample had an
/// expected result for an output that no limit names.
nlohmann::ordered_json judge_accuracy(const nlohmann::ordered_json& output, const std::vector<MetricLimit>& limits);

}  // namespace opennpu
