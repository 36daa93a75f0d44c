// Opening the library that was built for an OpenVINO's family. It names no libopenvino of its own, since each patch
// has another soname, and is bound here to the very one in use.
#pragma once

#include "base/bytes.hpp"
#include "openvino/releases/families.hpp"
#include "os/shared_library.hpp"

namespace opennpu {

/// The one function of libopenvino that is the same in every release.
inline constexpr const char* kVersionFunction = "get_openvino_version";

/// The family of a libopenvino, which is loaded if need be. Throws `Error` unless this installation serves it.
const Family& family_of(const std::filesystem::path& openvino);

/// `part` is "plugin", "engine" or "commands".
std::filesystem::path family_file(std::string_view part, const Family& family);

/// For a program of our own: loads OpenVINO as if the program had linked it, and then that part.
SharedLibrary open_with_openvino(std::string_view part, const std::filesystem::path& openvino);

}  // namespace opennpu
