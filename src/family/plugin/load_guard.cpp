#include "family/plugin/load_guard.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/shared_library.hpp"
#include "core/base/text.hpp"
#include "core/base/version.hpp"
#include "family/abi/openvino_plugin.hpp"
#include "family/model/openvino_library.hpp"

namespace opennpu {
namespace {

[[noreturn]] void refuse_openvino(const std::string& why) {
    const std::string ours = openvino_version().text();
    throw Error(
        fmt::format("OpenNPU {} was built for OpenVINO {}, and cannot be loaded here.", opennpu_version(), ours), why,
        fmt::format("use OpenVINO {0} (`pip install openvino=={0}`), and only one copy of it.", ours));
}

std::size_t slots_of(const SharedLibrary& library, const char* vtable) {
    return std::max<std::size_t>(library.size_of(vtable) / sizeof(void*), 2) - 2;  // Less the offset and the type.
}

}  // namespace

void require_matching_openvino(const void* caller) {
    const auto linked = openvino_library();
    const auto calling = file_holding(caller);
    if (calling != linked) {  // Our run path has brought in a second one.
        refuse_openvino(
            fmt::format("the program uses {}, and the plugin {}.", quote(calling.string()), quote(linked.string())));
    }
    const std::string_view build = ov::get_openvino_version().buildNumber;
    if (build.substr(0, build.find('-')) != openvino_version().text()) {
        refuse_openvino(fmt::format("the program uses OpenVINO {}.", printable(build)));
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
