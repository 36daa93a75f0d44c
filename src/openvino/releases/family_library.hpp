// Opening the library that was built for an OpenVINO's family. It names no libopenvino of its own, since each patch
// has another soname, and is bound here to the very one in use.
#pragma once

#include "base/bytes.hpp"
#include "openvino/releases/families.hpp"
#include "os/shared_library.hpp"

namespace opennpu {

/// The family of a libopenvino, which is loaded if need be. Throws `Error` unless this installation serves it.
const Family& family_of(const std::filesystem::path& openvino);

/// `part` is "plugin", "engine" or "commands".
std::filesystem::path family_file(std::string_view part, const Family& family);

/// Opens `file` with the symbols of a libopenvino that is already loaded, and makes none of them global.
SharedLibrary open_bound_to(const std::filesystem::path& openvino, const std::filesystem::path& file);

/// For a program of our own: loads OpenVINO as if the program had linked it, and then that part.
SharedLibrary open_with_openvino(std::string_view part, const std::filesystem::path& openvino);

/// A path at which the dynamic loader finds these bytes, for the life of the process. Throws `Error`.
std::filesystem::path file_in_memory(const char* name, Bytes contents);

}  // namespace opennpu
