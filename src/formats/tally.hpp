// Tells whoever started this process what the NPU has done for it: `opennpu exec --require-npu`, or a test.
//
// A tally is a file. It gets a dot for each inference that succeeds, and a line of JSON for each model that is refused
// or accepted. python/opennpu/_own_process.py reads it too.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "os/file_system.hpp"

namespace opennpu {

/// The environment variable that names the tallies, with one path on each line.
inline constexpr const char* kTallyVariable = "OPENNPU_VIRTUAL_TALLY";
/// The name of a tally that is a `file_in_memory`.
inline constexpr const char* kTallyFileName = "opennpu-tally";

/// The name under which a tally knows a model. It stays the same when only the model's shapes or options change.
std::string tally_name(std::string_view model_name, std::size_t operations);

/// Writes to the tallies that the environment names, if any. Thread-safe.
class Tally {
public:
    Tally();

    bool is_kept() const { return !files_.empty(); }
    void count_inference() const { append("."); }
    /// `model` is a `tally_name`, or empty for a blob that does not say which model it holds.
    void note_refusal(const std::string& model, const std::string& reason) const;
    /// Cancels earlier refusals of that model, and of blobs that named none, because a retry has succeeded.
    void note_acceptance(const std::string& model) const;

private:
    void append(std::string_view text) const;

    std::vector<AppendingFile> files_;
};

/// What a tally's text adds up to.
struct TallySum {
    std::size_t inferences = 0;
    /// A sentence for each refusal that no later acceptance has cancelled.
    std::vector<std::string> refusals;

    static TallySum of(std::string_view tally);
};

}  // namespace opennpu
