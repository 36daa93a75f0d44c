#include "front/inspecting/plugin_lists.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "core/base/files.hpp"
#include "core/base/output_files.hpp"
#include "core/compat/profile.hpp"
#include "core/releases/installation.hpp"
#include "core/sources/virtual_source.hpp"

namespace opennpu {
namespace {

namespace fs = std::filesystem;

/// Intel's plugin takes its compiler from the folder of its own file, links resolved, so a copy of it gets a folder.
class IntelPluginFolder {
public:
    explicit IntelPluginFolder(bool with_compiler) {
        const fs::path plugin = require_openvino().parent_path() / kIntelPlugin;
        open_file(plugin, "Intel's NPU plugin");
        std::string name = fs::temp_directory_path() / "opennpu-XXXXXX";
        if (mkdtemp(name.data()) == nullptr) {
            throw Error("A temporary folder cannot be made.", system_message(errno) + ".", "set TMPDIR.");
        }
        folder_ = name;
        fs::copy_file(plugin, folder_ / kIntelPlugin);
        if (with_compiler) {
            fs::create_symlink(library_folder() / virtual_abi::kLibraryName, folder_ / vcl::kLibraryName);
            fs::create_symlink(vcl::kLibraryName, folder_ / vcl::kOldLibraryName);
        }
        write_file(xml(), [](std::ostream& out) {
            out << fmt::format(R"(<ie><plugins><plugin name="NPU" location="{}"/></plugins></ie>)", kIntelPlugin);
        });
    }
    ~IntelPluginFolder() {
        std::error_code ignored;
        if (owner_ == getpid()) {  // A forked child leaves it to its parent.
            fs::remove_all(folder_, ignored);
        }
    }
    IntelPluginFolder(const IntelPluginFolder&) = delete;
    IntelPluginFolder& operator=(const IntelPluginFolder&) = delete;

    fs::path xml() const { return folder_ / "plugins.xml"; }

private:
    fs::path folder_;
    pid_t owner_ = getpid();
};

}  // namespace

fs::path our_plugins_xml() { return library_folder() / "opennpu_plugins.xml"; }

fs::path intel_plugins_xml(const std::string& profile) {
    VirtualSource(profile).show_to_intels_plugin();
    static const IntelPluginFolder folder(load_profile(profile).has_plugin_compiler());
    return folder.xml();
}

}  // namespace opennpu
