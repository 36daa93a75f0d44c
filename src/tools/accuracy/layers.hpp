// What is known of each layer of a model, for `run --per-layer` and `release`. docs/accuracy.md explains the columns.
// This needs no OpenVINO, and so is built once.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

namespace opennpu {

struct LayerFigures {
    std::string name;
    std::string type;
    /// The relative difference of its result in f16 from the reference, and the largest value of the reference. A node
    /// has neither if its result is not real, or lies inside a step that an NPU computes as one.
    std::optional<double> error;
    std::optional<double> largest;
    /// Empty unless Intel's compiler has planned a task under this name.
    std::string unit;
    /// Nothing if the time of any of those tasks is not known.
    std::optional<double> microseconds;
};

/// The name that the node of a layer has while it is measured. The user's names need not be unique, and Intel's
/// compiler writes names into its trace without escaping them.
std::string numbered_name(std::size_t place);
/// The inverse. It also takes the names that a repair or the compiler makes of such a name, by appending to it.
std::optional<std::size_t> place_in_name(std::string_view name);

struct LayerView {
    /// Adds the units and the times from the schedule trace of a model with numbered names. A task that is of no node
    /// gets a layer of its own, at the end. Throws `Error` if the text is no such trace.
    void add_times(std::string_view trace);
    /// An object with `platform`, `times_unknown`, and `layers`: those of which anything is known.
    nlohmann::ordered_json json() const;

    /// In the order in which they run.
    std::vector<LayerFigures> layers;
    /// The platform that the times are for.
    std::string platform;
    /// Why no layer has a time. Empty if the compiler has given times.
    std::string times_unknown;
    bool has_compiler_failed = false;
};

/// The cells of an item of `layers`: its name, type, error, headroom, unit and time.
std::vector<std::string> layer_cells(const nlohmann::ordered_json& layer, bool has_times);

}  // namespace opennpu
