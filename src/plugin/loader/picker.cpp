// libopennpu_plugin.so, which any ov::Core can load. It hands over to the plugin that was built for the caller.
#include <fmt/format.h>

#include <list>

#include "base/text.hpp"
#include "openvino/releases/family_library.hpp"
#include "os/file_system.hpp"
#include "os/files.hpp"
#include "os/forks.hpp"
#include "plugin/loader/family_entry.hpp"

namespace opennpu {
namespace {

class Picker {
public:
    const SharedLibrary& plugin_for(const std::filesystem::path& openvino) {
        const std::scoped_lock lock(mutex_);
        for (const Picked& each : picked_) {
            if (each.openvino == openvino) {
                return each.plugin;
            }
        }
        if (!openvino.filename().string().starts_with("libopenvino.so")) {
            throw unserved_release(
                fmt::format("the program uses {}, which is not OpenVINO's shared library.", quote(openvino.string())));
        }
        const Family& family = family_of(openvino);
        return picked_
            .emplace_back(
                Picked{openvino, &family, SharedLibrary::bound_to(openvino, kVersionFunction, file_for(family))})
            .plugin;
    }

    std::size_t unfinished_tasks() {
        const std::scoped_lock lock(mutex_);
        std::size_t count = 0;
        for (const Picked& each : picked_) {
            count += each.plugin.require<decltype(protocol::opennpu_unfinished_tasks)>("opennpu_unfinished_tasks")();
        }
        return count;
    }

private:
    struct Picked {
        std::filesystem::path openvino;
        const Family* family;
        SharedLibrary plugin;
    };

    /// A library binds to one libopenvino for good, so a second OpenVINO of the same family gets a copy in memory.
    std::filesystem::path file_for(const Family& family) const {
        std::filesystem::path file = family_file("plugin", family);
        std::ifstream stream = open_file(file, "The plugin in the folder \"families\" beside libopennpu_plugin.so,");
        if (std::none_of(picked_.begin(), picked_.end(), [&](const Picked& each) { return each.family == &family; })) {
            return file;
        }
        return file_in_memory(file.filename().c_str(), as_bytes(std::string(std::istreambuf_iterator(stream), {})));
    }

    ForkSafe<> mutex_;
    std::list<Picked> picked_;
};

Picker& picker() {
    static auto* const only = new Picker;  // Never destroyed: a global core may outlive statics.
    return *only;
}

}  // namespace

/// For the Python package, which lets callbacks finish before the interpreter does.
std::size_t protocol::opennpu_unfinished_tasks() noexcept {
    try {
        return picker().unfinished_tasks();
    } catch (const std::exception&) {
        return 0;
    }
}

}  // namespace opennpu

/// OpenVINO's C++ core is the only caller. It passes a `std::shared_ptr<ov::IPlugin>&`, and expects a refusal as an
/// exception.
extern "C" [[gnu::visibility("default")]] void create_plugin_engine(void* plugin) {
    const void* const caller = __builtin_return_address(0);
    opennpu::picker()
        .plugin_for(opennpu::file_holding(caller))
        .require<decltype(opennpu::protocol::opennpu_create_plugin)>("opennpu_create_plugin")(
            plugin, caller, opennpu::library_folder().c_str());
}
