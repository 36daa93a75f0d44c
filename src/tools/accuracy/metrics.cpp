#include "tools/accuracy/metrics.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace opennpu {
namespace {

constexpr const MetricKind& kTop1Metric = kMetricKinds[1];
constexpr const MetricKind& kDifferenceMetric = kMetricKinds[4];

const MetricKind& metric_named(std::string_view typed) {
    std::vector<std::string> names;
    std::string name = to_lower(typed);
    std::ranges::replace(name, '-', '_');
    for (const MetricKind& kind : kMetricKinds) {
        if ((name == "top_1" ? "top1" : name) == names.emplace_back(kind.name)) {
            return kind;
        }
    }
    throw Error(fmt::format("{} is not a metric.", quote(typed)), {}, fmt::format("use one of {}.", join(names, ", ")));
}

/// Takes a number, which may end in %, or for the signal to noise in dB.
double limit_in(std::string_view text, const MetricKind& kind) {
    double number = 0;
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
    const std::string unit = to_lower(trim(text.substr(end - text.data())));
    if (failure != std::errc() || !std::isfinite(number) ||
        (!unit.empty() && unit != (std::string_view(kind.name) == "snr" ? "db" : "%"))) {
        throw Error(fmt::format("{} is not a number.", quote(text)), {}, "write it like 0.99, with a point.");
    }
    return unit == "%" ? number / 100 : number;
}

std::string_view sign_of(const MetricLimit& limit) {
    return std::string_view(limit.kind->is_better_if_greater ? ">=" : "<=").substr(0, limit.is_strict ? 1 : 2);
}

Json verdict_json(const Json& output, const MetricLimit& limit) {
    const char* metric = limit.kind->name;
    const Json& value = output["values"][metric];
    Json verdict{{"metric", metric}, {"value", value}, {"limit", limit.limit}, {"passes", false}};
    const std::string wanted = fmt::format("must be {} {:.6g}", sign_of(limit), limit.limit);
    if (output["samples"] == 0) {
        verdict["message"] = fmt::format("{} is not known, since no sample has an expected result for it", metric);
    } else if (value.is_null()) {
        verdict["message"] = fmt::format("{} {}, but {} gave a NaN, an infinity, another shape or nothing to measure",
                                         metric, wanted, output["worst"][metric].get<std::string>());
    } else {
        const double margin = (value.get<double>() - limit.limit) * (limit.kind->is_better_if_greater ? 1 : -1);
        const bool passes = limit.is_strict ? margin > 0 : margin >= 0;
        verdict["passes"] = passes;
        verdict["message"] = fmt::format("{} is {:.6g}, and {}{}", metric, value.get<double>(), wanted,
                                         passes ? "" : "; the worst is " + output["worst"][metric].get<std::string>());
    }
    return verdict;
}

}  // namespace

MetricLimit MetricLimit::parse(std::string_view text) {
    try {
        // An output's name may hold any character, so the text is taken apart from its end.
        const std::size_t last_sign = text.find_last_of("<>=:");
        const std::size_t sign = last_sign - (text.substr(0, last_sign + 1).ends_with("=") && last_sign > 0 ? 1 : 0);
        if (last_sign == std::string_view::npos || !has_word("< > <= >= :", text.substr(sign, last_sign + 1 - sign))) {
            throw Error("it is not a metric with a limit.", {}, "write it like cosine >= 0.99, or max_diff <= 0.01.");
        }
        const std::string_view front = text.substr(0, sign);
        const std::size_t equals = front.rfind('=');
        const MetricKind& kind = metric_named(trim(front.substr(equals + 1)));
        MetricLimit limit{.output = std::string(trim(front.substr(0, equals == std::string_view::npos ? 0 : equals))),
                          .kind = &kind,
                          .limit = limit_in(trim(text.substr(last_sign + 1)), kind),
                          .is_strict = sign == last_sign && text[sign] != ':'};
        if (text[sign] != ':' && text[sign] != sign_of(limit)[0]) {
            throw Error(fmt::format("a {} {} is better.", text[sign] == '<' ? "greater" : "smaller", limit.kind->name),
                        {}, fmt::format("use {}.", sign_of(limit)));
        }
        if (has_word("cosine top1", limit.kind->name) && limit.limit > 1) {
            throw Error(fmt::format("{} is at most 1.", limit.kind->name), {}, "write it like 0.98, or like 98%.");
        }
        return limit;
    } catch (const Error& error) {
        throw error.behind(fmt::format("The metric {} was refused.", quote(text)));
    }
}

void OutputAccuracy::add(const std::string& sample, const Comparison& comparison) {
    const Closeness& closeness = comparison.closeness;
    ++samples_;
    rows_ += closeness.rows;
    rows_with_same_top_ += closeness.rows_with_same_top;
    const double top1 = static_cast<double>(closeness.rows_with_same_top) / static_cast<double>(closeness.rows);
    const std::array values{closeness.cosine, closeness.rows == 0 ? 1 : top1, closeness.signal_to_noise,
                            closeness.largest_difference, comparison.difference};
    for (std::size_t index = 0; index < values.size(); ++index) {
        Worst& worst = worst_[index];
        const bool is_difference = &kMetricKinds[index] == &kDifferenceMetric;
        // Each sample has a tolerance of its own, so the worst difference is the one that is furthest past it.
        const double past = is_difference ? comparison.tolerance - tolerance_ : 0;
        if (!worst.value || (kMetricKinds[index].is_better_if_greater ? values[index] < *worst.value
                                                                      : values[index] - past > *worst.value)) {
            worst = {values[index], sample};
            tolerance_ = is_difference ? comparison.tolerance : tolerance_;
        }
    }
}

Json OutputAccuracy::json() const {
    Json output{{"name", names_.at(0)}, {"names", names_}, {"samples", samples_}, {"tolerance", tolerance_}};
    for (std::size_t index = 0; index < kMetricKinds.size(); ++index) {
        const auto& [value, sample] = worst_[index];
        output["values"][kMetricKinds[index].name] = value && std::isfinite(*value) ? Json(*value) : Json();
        output["worst"][kMetricKinds[index].name] = sample;
    }
    // Unlike the others, this metric is of all samples together.
    output["values"][kTop1Metric.name] =
        rows_ != 0 ? Json(static_cast<double>(rows_with_same_top_) / static_cast<double>(rows_)) : Json();
    return output;
}

Json judge_accuracy(const Json& output, const std::vector<MetricLimit>& limits) {
    Json verdicts = Json::array();
    const Json& names = output["names"];
    for (const MetricLimit& limit : limits) {
        if (limit.output.empty() || std::find(names.begin(), names.end(), limit.output) != names.end()) {
            verdicts.push_back(verdict_json(output, limit));
        }
    }
    if (verdicts.empty()) {
        verdicts.push_back(verdict_json(output, {.kind = &kDifferenceMetric, .limit = output["tolerance"]}));
        verdicts[0]["passes"] = output["samples"] == 0 ? Json() : verdicts[0]["passes"];
    }
    return verdicts;
}

}  // namespace opennpu
