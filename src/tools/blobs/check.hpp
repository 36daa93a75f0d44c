// Many candidates against many machines.
#pragma once

#include "base/json.hpp"
#include "tools/blobs/candidate.hpp"

namespace opennpu {

/// The files themselves, and the NPU blobs anywhere under the folders. Throws `Error` for a folder with none.
std::vector<std::filesystem::path> find_blobs(const std::vector<std::filesystem::path>& paths);

/// The best candidate of each model for each machine. It points into the candidates.
struct Selection {
    Selection(const std::vector<Candidate>& candidates, const std::vector<Profile>& machines);

    struct Choice {
        /// Null if the machine supports none.
        const Candidate* best = nullptr;
        Outcome outcome;
    };
    struct Model {
        /// Those that can stand in for each other.
        std::vector<const Candidate*> candidates;
        /// One for each machine.
        std::vector<Choice> choices;
    };

    /// In the order of their first candidates.
    std::vector<Model> models;
    /// Every machine has a candidate of every model, and none is damaged.
    bool ok = true;
};

/// Writes a blob at a time, since all verdicts together can be large. docs/command-line.md lists the fields.
void write_check_json(std::ostream& out, const std::vector<Candidate>& candidates, const std::vector<Profile>& machines,
                      const Selection& selection);

/// The NPU entries of a cache folder, verified, and judged if there is a machine. `prune` deletes the stale ones.
Json examine_cache(const std::filesystem::path& folder, const std::optional<Profile>& machine, bool prune);

}  // namespace opennpu
