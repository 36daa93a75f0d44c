#include "openvino/plugin_abi/load_guard.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "openvino/plugin_abi/openvino_library.hpp"
#include "openvino/plugin_abi/openvino_plugin.hpp"
#include "os/shared_library.hpp"

namespace opennpu {
namespace {

[[noreturn]] void refuse_openvino(const std::string& why) {
    throw Error(fmt::format("This plugin of OpenNPU {} was built for OpenVINO {}.{}, and cannot be loaded here.",
                            opennpu_version(), OPENVINO_VERSION_MAJOR, OPENVINO_VERSION_MINOR),
                why, "use a released OpenVINO, and link only one copy of it.");
}

/// The number of functions in a vtable, which starts with two other words: an offset and the type's information.
std::size_t slots_of(const SharedLibrary& library, const char* vtable) {
    return std::max<std::size_t>(library.size_of(vtable) / sizeof(void*), 2) - 2;
}

}  // namespace

void require_matching_openvino(const void* caller) {
    const auto linked = openvino_library();
    const auto calling = file_holding(caller);
    // If the program has linked another libopenvino, the dynamic loader binds our calls to that one.
    if (calling != linked) {
        refuse_openvino(
            fmt::format("the program uses {}, and the plugin {}.", quote(calling.string()), quote(linked.string())));
    }
    if (openvino_version().packed() != Version{OPENVINO_VERSION_MAJOR, OPENVINO_VERSION_MINOR}.packed()) {
        refuse_openvino(fmt::format("the program uses OpenVINO {}.", openvino_version().text()));
    }
    const SharedLibrary library(linked);
    for (const Vtable& vtable : kVtables) {
        if (const std::size_t slots = slots_of(library, vtable.symbol); slots != vtable.slots) {
            refuse_openvino(
                fmt::format("this build of it has {} functions in {}, not {}.", slots, vtable.symbol, vtable.slots));
        }
    }
}

}  // namespace opennpu
