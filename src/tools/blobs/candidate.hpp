#pragma once

#include <filesystem>
#include <map>

#include "compat/judgement.hpp"
#include "compat/profile.hpp"
#include "formats/bundle.hpp"
#include "tools/blobs/blob_file.hpp"

namespace opennpu {

/// What one machine makes of a candidate.
struct Outcome {
    Judgement judgement;
    /// The position in `needs` of what it takes. Nothing if it takes the portable model, or is not supported.
    std::optional<std::size_t> member;

    bool is_supported() const { return judgement.verdict == Verdict::Supported; }
};

/// A file or a requirements string, read once and then judged against any number of machines. Not thread-safe.
class Candidate {
public:
    /// Throws `Error` only if the file cannot be opened.
    static Candidate from_file(const std::filesystem::path& path, Scrutiny scrutiny);
    static Candidate from_requirements(const std::string& text);

    /// For a machine that falls back on a portable model, the first call compiles that.
    Outcome on(const Profile& machine) const;
    /// OPENNPU_BUNDLE_MEMBER with that outcome. Empty if it would have none.
    std::string member_name(const Outcome& outcome) const;
    /// Nothing unless the compiler has estimated the very blob that is taken.
    std::optional<double> estimate_for(const Outcome& outcome) const;
    bool is_virtual() const;

    std::string name;
    /// One for each member of a bundle. All must be met, unless there are `alternatives`.
    std::vector<Descriptor> needs;
    /// For a bundle of ours, of which a machine takes one member.
    std::optional<Bundle> alternatives;
    /// Set if no machine can change the verdict.
    std::optional<Judgement> fixed;
    std::vector<std::string> notes;
    /// Empty if it is not known.
    std::string model_name;
    /// 0 if it has none.
    std::uint64_t fingerprint = 0;
    /// Candidates that have the same text here can stand in for each other.
    std::string model_key;
    /// Only for a file that is one blob.
    std::optional<double> estimate_ms;
    bool host_executed = false;
    bool damaged = false;
    /// A payload without metadata: a raw export, or a blob that was cut short.
    bool raw = false;
    /// False for a bundle, of which we know only the members, and for a wrapper that we do not know.
    bool is_understood = false;

private:
    void read(const std::filesystem::path& path, Scrutiny scrutiny);
    void identify_model(const BlobFile& file, const std::vector<Blob>& blobs);
    void take_descriptor(const std::string& descriptor);
    Outcome all_members_on(const Profile& machine) const;
    Outcome best_member_on(const Profile& machine) const;
    Judgement portable_model_on(const Profile& machine) const;

    std::vector<std::optional<double>> member_estimates_;
    /// The least memory of each member.
    std::vector<std::uint64_t> member_memory_;
    /// The weights that an NPUW blob holds beside its members, or is given.
    std::uint64_t shared_memory_ = 0;
    bool has_parts_for_other_devices_ = false;
    /// By the text of the machine's profile.
    mutable std::map<std::string, Judgement> trials_;
};

}  // namespace opennpu
