// Whether one blob, bundle or EPContext model would load on a machine, judged from a profile alone.
#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "compat/intel_plugin.hpp"
#include "compat/judgement.hpp"
#include "compat/profile.hpp"
#include "formats/bundle.hpp"
#include "tools/blobs/blob_file.hpp"
#include "tools/blobs/portable_trial.hpp"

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
    /// The profile's borrowed figures that the verdict rests on, whatever the verdict is.
    Borrowed borrowed;
    /// Those of the judgement's notes that say what was assumed of this machine and of its application.
    std::vector<std::string> assumptions;
    /// For a bundle of ours, the member that is taken for each shape. The fields above are of the shape that fares
    /// worst, and there is no estimate if there are several.
    std::vector<std::optional<std::size_t>> members;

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
    /// The plugin that the application loads it with. Without one it is ours, or on Windows Intel's newest.
    std::optional<IntelPlugin> plugin;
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
    void take_origin(const Blob& blob);
    void take_descriptor(const std::string& descriptor);
    Assessment fit_on(const Profile& machine, const std::optional<IntelPlugin>& intel) const;
    void judge_import(const IntelPlugin& intel, Assessment& result) const;
    Assessment all_members_on(const Profile& machine) const;
    Assessment worst_shape_on(const Profile& machine, const std::optional<IntelPlugin>& intel) const;
    Assessment best_member_on(const Profile& machine, const std::optional<IntelPlugin>& intel, std::size_t shape) const;
    Judgement portable_model_on(const Profile& machine, bool repairs, std::size_t shape) const;
    Judgement wrapped_model_on(const WrappedIr& model, const Profile& machine) const;
    const Judgement& trial_of(const PortableTrial& trial, Profile machine) const;

    /// For the blobs that have metadata: its version, and the release of OpenVINO that wrote it.
    std::set<std::pair<Version, Version>> origins_;
    bool is_split_ = false;
    /// The blobs lie in a file that another program opens, so our loader cannot stand in for the plugin's import.
    bool is_wrapped_ = false;
    std::vector<std::optional<double>> member_estimates_;
    /// The least device memory that each member needs.
    std::vector<std::uint64_t> member_memory_;
    /// The size of the weights that an NPUW blob holds beside its members, or is given at import.
    std::uint64_t shared_memory_ = 0;
    /// The IR that an EPContext model wraps. A machine must compile it all.
    std::vector<WrappedIr> wrapped_models_;
    /// Why a part of the file cannot be judged. Such a file is at best `NotApplicable`.
    std::optional<Reason> unjudged_part_;
    /// The results of compiling a model, by the trial and the text of the machine's profile.
    mutable std::map<std::pair<PortableTrial, std::string>, Judgement> trials_;
};

}  // namespace opennpu
