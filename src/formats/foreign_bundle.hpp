// Files of other programs that hold NPU blobs: NPUW's, HETERO's and ONNX Runtime's. See docs/formats.md.
#pragma once

#include <vector>

#include "formats/source.hpp"

namespace opennpu {

inline constexpr std::size_t kMostMembers = 16384;

bool is_npuw_blob(const Source& file);
bool is_hetero_blob(const Source& file);
/// Whether it is the file that ONNX Runtime writes beside an EPContext model.
bool is_context_binary(const Source& file);
/// Whether it is a HETERO blob with a part for the CPU, or for any device but the NPU.
bool has_parts_for_other_devices(const Source& file);

/// The NPU blobs in `bundle`, as slices of it. They are found by their own first and last bytes, since the formats
/// around them are private and change with each release, so this reads the whole file. Throws `Error` if a blob is cut
/// short or encrypted, or if the file's own head shows that something is missing.
std::vector<Source> members_of(const Source& bundle);
/// The first blob alone, whatever damage lies behind it. Nothing if no blob is whole.
std::optional<Source> first_member_of(const Source& bundle);

}  // namespace opennpu
