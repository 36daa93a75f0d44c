// The members of a bundle between their compiles and the writing of the bundle. This needs no OpenVINO, and so is built
// once. Each function throws `Error`.
#pragma once

#include "formats/port.hpp"
#include "tools/models/compile_targets.hpp"
#include "tools/models/portable_store.hpp"

namespace opennpu::cli {

/// A member that waits on disk, so that a bundle of many takes no more memory than one.
class MemberFile {
public:
    /// The member is given `fingerprint`, that of the user's model, since it may be compiled from a rearranged form.
    MemberFile(const std::filesystem::path& bundle, std::uint64_t fingerprint)
        : file_(bundle), fingerprint_(fingerprint) {}

    /// Replaces the contents with the blob, records the target's cures in it, and fills in the target's size and
    /// estimate.
    void write(CompileTarget& target, const WriteContents& export_blob);

    std::filesystem::path path() const { return file_.path(); }
    bool is_weightless() const { return is_weightless_; }
    /// The plugin records a checksum of what the init graphs read only if all of that lies outside the model's bodies.
    bool reads_weights_of_a_body() const { return is_weightless_ && weights_checksum_ == 0; }

private:
    ScratchFile file_;
    std::uint64_t fingerprint_;
    bool is_weightless_ = false;
    std::uint64_t weights_checksum_ = 0;
};

/// Whether a weightless member's estimate is so far above a full one's that the smaller file is not worth it.
inline bool is_much_slower(double weightless_ms, double full_ms) {
    return weightless_ms > 1.25 * full_ms && weightless_ms > full_ms + 0.1;
}

/// Adds the bundle to `files`, and returns where it can be read until they are published. `members` has an item for
/// each target, which is empty if that has failed. If all have, there is no bundle, and the path is empty. `portable`
/// may have no shape.
std::filesystem::path add_bundle(OutputFiles& files, const std::vector<CompileTarget>& targets,
                                 const std::vector<std::optional<MemberFile>>& members, const PortableStore& portable,
                                 const OptionTexts& cure_options);

}  // namespace opennpu::cli
