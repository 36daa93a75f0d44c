// libopennpu_plugin.so, which any ov::Core can load. It hands over to the plugin that was built for the caller.
#include <fmt/format.h>

#include <map>
#include <set>

#include "base/text.hpp"
#include "openvino/releases/family_library.hpp"
#include "os/file_system.hpp"
#include "os/files.hpp"
#include "os/forks.hpp"
#include "plugin/loader/family_entry.hpp"

namespace opennpu {
namespace {

/// Loads the plugin for each OpenVINO in the process, once, and never unloads it. Thread-safe.
class Picker {
public:
    const SharedLibrary& plugin_for(const std::filesystem::path& openvino) {
        const std::scoped_lock lock(mutex_);
        if (!plugins_.contains(openvino)) {
            if (!openvino.filename().string().starts_with("libopenvino.so")) {
                throw unserved_release(fmt::format("the program uses {}, which is not OpenVINO's shared library.",
                                                   quote(openvino.string())));
            }
            const Family& family = family_of(openvino);
            plugins_.emplace(openvino, SharedLibrary::bound_to(openvino, kVersionFunction, file_for(family)));
            loaded_families_.insert(&family);
        }
        return plugins_.at(openvino);
    }

    std::size_t unfinished_tasks() {
        const std::scoped_lock lock(mutex_);
        std::size_t count = 0;
        for (const auto& [openvino, plugin] : plugins_) {
            count += plugin.require<decltype(protocol::opennpu_unfinished_tasks)>("opennpu_unfinished_tasks")();
        }
        return count;
    }

private:
    /// A library binds to one libopenvino for good, so a second OpenVINO of the same family gets a copy in memory.
    std::filesystem::path file_for(const Family& family) const {
        std::filesystem::path file = family_file("plugin", family);
        std::ifstream stream = open_file(file, "The plugin in the folder \"families\" beside libopennpu_plugin.so,");
        if (!loaded_families_.contains(&family)) {
            return file;
        }
        return file_in_memory(file.filename().c_str(), as_bytes(std::string(std::istreambuf_iterator(stream), {})));
    }

    ForkSafe<> mutex_;
    /// By the path of the libopenvino that each is bound to.
    std::map<std::filesystem::path, SharedLibrary> plugins_;
    std::set<const Family*> loaded_families_;
};

Picker& picker() {
    static auto* const only = new Picker;  // Never destroyed: a global core may outlive statics.
    return *only;
}

}  // namespace

/// The Python package calls this at exit, to let callbacks finish before the interpreter does.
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
