#include "tools/accuracy/layers.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "base/error.hpp"
#include "base/half.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace opennpu {
namespace {

/// The compiler has no model of some kernels' cost, and plans them with none, or with a few cycles.
constexpr double kShortestKnownMicroseconds = 0.01;

constexpr std::string_view kNumberedName = "layer";

struct LayerTasks {
    /// The start and the end of each.
    std::vector<std::pair<double, double>> spans;
    std::set<std::string> computing_units;
    bool has_unknown_cost = false;

    /// The time for which any of the tasks runs. Those on several tiles overlap.
    double busy_time() {
        std::ranges::sort(spans);
        double total = 0;
        double covered = -INFINITY;
        for (const auto& [start, end] : spans) {
            total += std::max(0.0, end - std::max(start, covered));
            covered = std::max(covered, end);
        }
        return total;
    }
};

/// The name of a task is that of its node, then "?t_" and the node's type, and then more of the compiler's own.
std::pair<std::string, std::string> node_and_type_of(const std::string& task) {
    const std::size_t mark = task.rfind("?t_");
    if (mark == std::string::npos) {
        return {task.substr(0, task.find('/')), ""};
    }
    return {task.substr(0, mark), task.substr(mark + 3, task.find('/', mark) - mark - 3)};
}

}  // namespace

std::string numbered_name(std::size_t place) { return fmt::format("{}{}", kNumberedName, place); }

std::optional<std::size_t> place_in_name(std::string_view name) {
    if (!name.starts_with(kNumberedName)) {
        return std::nullopt;
    }
    name.remove_prefix(kNumberedName.size());
    return parse_integer<std::size_t>(name.substr(0, name.find_first_not_of("0123456789")));
}

void LayerView::add_times(std::string_view trace) {
    std::map<std::string, std::size_t, std::less<>> places;
    const auto place_of = [&, nodes = layers.size()](const std::string& node, const std::string& type) {
        if (const auto place = place_in_name(node); place && *place < nodes) {
            return *place;
        }
        const auto [added, is_new] = places.try_emplace(node, layers.size());
        if (is_new) {
            layers.push_back({node, type});
        }
        return added->second;
    };
    std::map<std::size_t, LayerTasks> tasks;
    try {
        const Json document = Json::parse(trace);
        for (const Json& event : document.at("traceEvents")) {
            const std::string unit = event.value("cat", "");
            if (!has_word("DPU Shave DMA", unit)) {
                continue;
            }
            LayerTasks& own = tasks[std::apply(place_of, node_and_type_of(event.at("name")))];
            const double start = event.at("ts");
            const double duration = event.at("dur");
            own.spans.emplace_back(start, start + duration);
            if (unit != "DMA") {
                own.computing_units.insert(unit);
                own.has_unknown_cost = own.has_unknown_cost || duration < kShortestKnownMicroseconds;
            }
        }
    } catch (const Json::exception&) {
        throw Error("Intel's compiler wrote a trace that cannot be read.");
    }
    for (auto& [place, own] : tasks) {
        layers[place].unit = own.computing_units.empty() ? "DMA" : join(own.computing_units, "+");
        if (const double time = own.busy_time(); !own.has_unknown_cost && time >= kShortestKnownMicroseconds) {
            layers[place].microseconds = time;
        }
    }
}

Json LayerView::json() const {
    const auto finite = [](std::optional<double> value) {
        return value && std::isfinite(*value) ? Json(*value) : Json();
    };
    Json list = Json::array();
    for (const LayerFigures& layer : layers) {
        if (layer.error || !layer.unit.empty()) {
            list.push_back({{"name", layer.name},
                            {"type", layer.type},
                            {"error", finite(layer.error)},
                            {"is_finite", std::isfinite(layer.error.value_or(0))},
                            {"largest", finite(layer.largest)},
                            {"headroom", layer.largest ? finite(kLargestHalf / *layer.largest) : Json()},
                            {"unit", text_or_null(layer.unit)},
                            {"microseconds", or_null(layer.microseconds)}});
        }
    }
    return {{"platform", text_or_null(platform)}, {"times_unknown", text_or_null(times_unknown)}, {"layers", list}};
}

std::vector<std::string> layer_cells(const Json& layer, bool has_times) {
    const auto number = [&](const char* key, const char* unit, const char* otherwise) {
        if (layer[key].is_null()) {
            return std::string(otherwise);
        }
        const double value = layer[key];
        return (value >= 100 && value < 1e6 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value)) + unit;
    };
    // A node with no task of its own was merged into another by the compiler, or needs no work.
    const bool has_tasks = !layer["unit"].is_null();
    return {layer["name"],
            layer["type"],
            number("error", "", layer["is_finite"] == true ? "-" : "not finite"),
            number("headroom", "x", "-"),
            has_tasks ? layer["unit"].get<std::string>() : "-",
            number("microseconds", " us", has_times && !has_tasks ? "-" : "unknown")};
}

}  // namespace opennpu
