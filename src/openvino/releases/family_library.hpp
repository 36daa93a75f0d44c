// Finds and opens the library of ours that was built for a given OpenVINO. Such a library names no libopenvino as a
// dependency, since each patch release has another soname. Its symbols are bound to the one in use when it is opened.
#pragma once

#include "openvino/releases/families.hpp"
#include "os/shared_library.hpp"

namespace opennpu {

/// The one function of libopenvino that is the same in every release.
inline constexpr const char* kVersionFunction = "get_openvino_version";

/// The family of a libopenvino, which is loaded if need be. Throws `Error` unless this installation serves it.
const Family& family_of(const std::filesystem::path& openvino);

/// The path of one of a family's libraries. `part` is "plugin", "engine" or "commands".
std::filesystem::path family_file(std::string_view part, const Family& family);

/// Loads OpenVINO with its symbols global, and then that part for its family. Global symbols affect the whole process,
/// so this is only for our own programs. Throws `Error`.
SharedLibrary open_with_openvino(std::string_view part, const std::filesystem::path& openvino);

}  // namespace opennpu
