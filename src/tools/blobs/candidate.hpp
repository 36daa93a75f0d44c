// Whether one blob, bundle or EPContext model would load on a machine, judged from a profile alone.
#pragma once

#include <filesystem>
#include <map>

#include "compat/judgement.hpp"
#include "compat/profile.hpp"
#include "formats/bundle.hpp"
#include "tools/blobs/blob_file.hpp"

namespace opennpu {

/// What one machine makes of a candidate.
struct Assessment {
    Judgement judgement;
    /// The index in `needs` of the member that the machine takes. It is empty if it has to compile. Like the fields
    /// below, it has a meaning only if the candidate is supported.
    std::optional<std::size_t> member;
    /// What OPENNPU_BUNDLE_MEMBER would say. It is empty unless the candidate is a supported bundle of ours.
    std::string member_name;
    /// The compiler's estimate for the very blob that is taken.
    std::optional<double> estimate_ms;

    bool is_supported() const { return judgement.verdict == Verdict::Supported; }
};

/// A file or a requirements string, read once and then judged against any number of machines. Not thread-safe.
class Candidate {
public:
    /// Throws `Error` only if the file cannot be opened.
    static Candidate from_file(const std::filesystem::path& path, Scrutiny scrutiny);
    static Candidate from_requirements(const std::string& text);

    /// If the machine must compile a portable model or wrapped IR, the first call for that machine waits for that.
    Assessment on(const Profile& machine) const;
    bool is_virtual() const;

    std::string name;
    /// The requirements of each blob in the file. A machine must meet them all, unless there are `alternatives`.
    std::vector<Descriptor> needs;
    /// The index of a bundle of ours, from which a machine takes one member.
    std::optional<Bundle> alternatives;
    /// The judgement, if it is the same on every machine, as for a damaged file.
    std::optional<Judgement> fixed;
    std::vector<std::string> notes;
    /// The name is empty, and the fingerprint is 0, if the file does not record it.
    std::string model_name;
    std::uint64_t fingerprint = 0;
    /// Candidates that have the same text here can stand in for each other.
    std::string model_key;
    /// Only a file that is a single blob has an estimate of its own.
    std::optional<double> estimate_ms;
    bool host_executed = false;
    bool damaged = false;
    /// The file is a payload without metadata: a raw export, or a blob that was cut short.
    bool raw = false;
    /// Only a file that is understood may be pruned. Of a bundle we know only the members, and of a foreign wrapper
    /// less.
    bool is_understood = false;

private:
    void read(const std::filesystem::path& path, Scrutiny scrutiny);
    void read_blobs(const BlobFile& file, Scrutiny scrutiny);
    void take_compatibility_info(std::string_view info);
    void identify_model(const BlobFile& file, const std::vector<Blob>& blobs);
    void take_descriptor(const std::string& descriptor);
    Judgement all_members_on(const Profile& machine) const;
    Assessment best_member_on(const Profile& machine) const;
    Judgement portable_model_on(const Profile& machine) const;
    Judgement wrapped_model_on(const WrappedIr& model, const Profile& machine) const;
    const Judgement& trial_of(const std::filesystem::path& file, const Profile& machine) const;

    std::vector<std::optional<double>> member_estimates_;
    /// The least device memory that each member needs.
    std::vector<std::uint64_t> member_memory_;
    /// The size of the weights that an NPUW blob holds beside its members, or is given at import.
    std::uint64_t shared_memory_ = 0;
    /// The IR that an EPContext model wraps. A machine must compile it all.
    std::vector<WrappedIr> wrapped_models_;
    /// Why a part of the file cannot be judged. Such a file is at best `NotApplicable`.
    std::optional<Reason> unjudged_part_;
    /// The results of compiling a model, by its file and the text of the machine's profile.
    mutable std::map<std::pair<std::filesystem::path, std::string>, Judgement> trials_;
};

}  // namespace opennpu
