#pragma once

#include "core/base/json.hpp"
#include "core/blob/bundle.hpp"
#include "core/compat/profile.hpp"
#include "front/inspecting/blob.hpp"
#include "front/inspecting/blob_file.hpp"

namespace opennpu {

/// A blob or a requirements string, read once and then judged against any number of machines.
struct Candidate {
    std::string name;
    /// One for each member of a bundle. All must be met, unless there are `alternatives`.
    std::vector<Descriptor> needs;
    /// For a bundle of ours, of which a machine takes one member.
    std::optional<Bundle> alternatives;
    std::vector<std::optional<double>> member_estimates;
    /// Set if no machine can change the verdict.
    std::optional<Judgement> fixed;
    std::vector<std::string> notes;
    /// Empty if it is not known.
    std::string model_name;
    std::optional<double> estimate_ms;
    bool host_executed = false;
    bool damaged = false;
    /// A payload without metadata: a raw export, or a blob that was cut short.
    bool raw = false;
    /// False for a bundle, of which we know only the members, and for a wrapper that we do not know.
    bool is_understood = false;

    /// Throws `Error` only if the file cannot be opened.
    static Candidate from_file(const std::filesystem::path& path, Scrutiny scrutiny);
    static Candidate from_requirements(const std::string& text);

    bool is_virtual() const;
    Judgement judge_on(const Profile& machine) const;
    /// The position in `needs` of what that machine takes. Nothing if it takes the portable model, or none.
    std::optional<std::size_t> member_for(const Profile& machine) const;
    /// OPENNPU_BUNDLE_MEMBER on that machine. Empty if it would have none.
    std::string member_name_for(const Profile& machine) const;
    std::optional<double> estimate_for(const Profile& machine) const;
};

/// The files themselves, and the NPU blobs anywhere under the folders. Throws `Error` for a folder with none.
std::vector<std::filesystem::path> find_blobs(const std::vector<std::filesystem::path>& paths);

/// The best candidate for each machine. It points into the candidates.
struct Selection {
    Selection(const std::vector<Candidate>& candidates, const std::vector<Profile>& machines);

    /// Null for a machine that supports none.
    std::vector<const Candidate*> best;
    /// Every machine has one, and none is damaged.
    bool ok = false;
};

/// Writes a blob at a time, since all verdicts together can be large. docs/command-line.md lists the fields.
void write_check_json(std::ostream& out, const std::vector<Candidate>& candidates, const std::vector<Profile>& machines,
                      const Selection& selection);

/// The NPU entries of a cache folder, verified, and judged if there is a machine. `prune` deletes the stale ones.
Json examine_cache(const std::filesystem::path& folder, const std::optional<Profile>& machine, bool prune);

}  // namespace opennpu
