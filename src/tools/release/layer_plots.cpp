#include "tools/release/layer_plots.hpp"

#include <fmt/core.h>

#include <cmath>

#include "tools/accuracy/layers.hpp"

namespace opennpu::cli {
namespace {

/// A chart with a bar for each layer, in the order in which they run.
class BarChart {
public:
    BarChart(Element parent, const std::string& title, std::size_t bars)
        : figure_(parent.add("figure")), step_(kPlotWidth / static_cast<double>(std::max<std::size_t>(bars, 1))) {
        figure_.add("figcaption", {}, title);
        svg_ = figure_.add("svg", {{"viewBox", "0 0 520 170"}, {"role", "img"}, {"aria-label", title}});
        svg_.add("text", {{"x", number(kLeft)}, {"y", "166"}}, "first layer");
        svg_.add("text", {{"x", number(kLeft + kPlotWidth)}, {"y", "166"}, {"text-anchor", "end"}}, "last layer");
    }

    /// `height` runs from 0 to 1, here and below.
    void add_gridline(double height, const std::string& label) const {
        const double y = kBottom - height * kPlotHeight;
        svg_.add("line",
                 {{"x1", number(kLeft)}, {"x2", number(kLeft + kPlotWidth)}, {"y1", number(y)}, {"y2", number(y)}});
        svg_.add("text", {{"x", number(kLeft - 5)}, {"y", number(y + 3)}, {"text-anchor", "end"}}, label);
    }

    void add_bar(double height, const std::string& kind, const std::string& tooltip) {
        const double size = std::max(std::clamp(height, 0.0, 1.0) * kPlotHeight, 1.0);
        svg_.add("rect", {{"class", kind},
                          {"x", number(kLeft + step_ * static_cast<double>(bars_++))},
                          {"y", number(kBottom - size)},
                          {"width", number(step_ > 3 ? std::min(step_ - 1, 30.0) : step_)},
                          {"height", number(size)}})
            .add("title", {}, tooltip);
    }

    Element figure() const { return figure_; }

private:
    static constexpr double kLeft = 52;
    static constexpr double kBottom = 150;
    static constexpr double kPlotWidth = 464;
    static constexpr double kPlotHeight = 140;

    static std::string number(double value) { return fmt::format("{:.2f}", value); }

    Element figure_;
    Element svg_{{}};
    double step_;
    std::size_t bars_ = 0;
};

std::vector<const Json*> layers_where(const Json& view, const std::function<bool(const Json&)>& is_wanted) {
    std::vector<const Json*> found;
    for (const Json& layer : view["layers"]) {
        if (is_wanted(layer)) {
            found.push_back(&layer);
        }
    }
    return found;
}

void add_error_plot(Element parent, const Json& view) {
    constexpr int kDecades = 5;
    const auto layers =
        layers_where(view, [](const Json& layer) { return !layer["error"].is_null() || layer["is_finite"] == false; });
    BarChart chart(parent, "Relative error in f16, against the reference", layers.size());
    for (int decade = 0; decade <= kDecades; ++decade) {
        chart.add_gridline(decade / double{kDecades},
                           fmt::format("{:.{}f}", std::pow(10, decade - kDecades), kDecades - decade));
    }
    const Json* tightest = nullptr;
    for (const Json* layer : layers) {
        const std::vector<std::string> cells = layer_cells(*layer, /*has_times=*/false);
        const Json& error = (*layer)["error"];
        chart.add_bar(error.is_null() ? 1 : 1 + std::log10(error.get<double>()) / kDecades,
                      error.is_null() ? "fails" : "error",
                      fmt::format("{} ({}): error {}, headroom {}", cells[0], cells[1], cells[2], cells[3]));
        const Json& headroom = (*layer)["headroom"];
        tightest =
            !headroom.is_null() && (tightest == nullptr || headroom < (*tightest)["headroom"]) ? layer : tightest;
    }
    if (tightest != nullptr) {
        const std::vector<std::string> cells = layer_cells(*tightest, /*has_times=*/false);
        chart.figure().add("p", {{"class", "quiet"}},
                           fmt::format("The least headroom to 65504 is {}, at {}.", cells[3], cells[0]));
    }
}

void add_time_plot(Element parent, const Json& view) {
    if (!view["times_unknown"].is_null()) {
        const Element figure = parent.add("figure");
        figure.add("figcaption", {}, "Time");
        figure.add("p", {{"class", "quiet"}}, "The times are unknown. " + view["times_unknown"].get<std::string>());
        return;
    }
    const auto layers = layers_where(view, [](const Json& layer) { return !layer["unit"].is_null(); });
    double longest = 1e-3;
    for (const Json* layer : layers) {
        const Json& time = (*layer)["microseconds"];
        longest = std::max(longest, time.is_null() ? 0 : time.get<double>());
    }
    const double unit = std::pow(10, std::floor(std::log10(longest)));
    const double top = std::ceil(longest / unit) * unit;
    BarChart chart(parent, "Time that Intel's compiler plans on platform " + view["platform"].get<std::string>(),
                   layers.size());
    for (const double height : {0.0, 0.5, 1.0}) {
        chart.add_gridline(height, fmt::format("{:g} µs", height * top));
    }
    for (const Json* layer : layers) {
        const std::vector<std::string> cells = layer_cells(*layer, /*has_times=*/true);
        const Json& time = (*layer)["microseconds"];
        // An unknown time gets a pale bar of full height, so that it cannot pass for a short one.
        chart.add_bar(time.is_null() ? 1 : time.get<double>() / top,
                      time.is_null() ? "unknown" : to_lower(split(cells[4], '+').back()),
                      fmt::format("{} ({}) on the {}: {}", cells[0], cells[1], cells[4], cells[5]));
    }
    const Element legend = chart.figure().add("p", {{"class", "legend"}});
    for (const char* kind : {"DPU", "Shave", "DMA", "unknown"}) {
        legend.add("span", {{"class", to_lower(kind)}}, kind);
    }
}

}  // namespace

void add_layer_plots(Element section, const Json& view) {
    const Element plots = section.add("div", {{"class", "plots"}});
    add_error_plot(plots, view);
    add_time_plot(plots, view);
    const Element details = section.add("details");
    details.add("summary", {}, fmt::format("All {} layers", view["layers"].size()));
    const Element table = details.add("div", {{"class", "wide"}}).add("table");
    const Element head = table.add("tr");
    for (const char* title : {"Node", "Type", "Error", "Headroom", "Unit", "Time"}) {
        head.add("th", {}, title);
    }
    for (const Json& layer : view["layers"]) {
        const Element row = table.add("tr");
        for (const std::string& cell : layer_cells(layer, view["times_unknown"].is_null())) {
            row.add("td", {}, cell);
        }
    }
}

}  // namespace opennpu::cli
