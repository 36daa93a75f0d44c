// Files of other programs that hold NPU blobs. See docs/formats.md.
#pragma once

#include <vector>

#include "formats/source.hpp"

namespace opennpu {

inline constexpr std::size_t kMostMembers = 16384;

bool is_npuw_blob(const Source& file);
bool is_hetero_blob(const Source& file);
/// What ONNX Runtime writes beside an EPContext model.
bool is_context_binary(const Source& file);
/// Whether it is a HETERO blob with a part for the CPU, or for any device but the NPU.
bool has_parts_for_other_devices(const Source& file);

/// The NPU blobs in `bundle`, found by their own first and last bytes, since the formats around them are private and
/// change with each release. It reads all of it. Throws `Error` if it holds a part of a blob, or an encrypted one.
/// It does the same if the bundle's own head tells that something is missing.
std::vector<Source> members_of(const Source& bundle);
/// The first alone, whatever damage lies behind it. Nothing if it has none that is whole.
std::optional<Source> first_member_of(const Source& bundle);

}  // namespace opennpu
