#include "level_zero/discovery/choice.hpp"

#include "intel_compiler/client/location.hpp"
#include "level_zero/discovery/system_sources.hpp"
#include "level_zero/discovery/virtual_source.hpp"

namespace opennpu {

Sources choose_sources(const std::string& profile, const std::string& compiler_library,
                       const std::filesystem::path& openvino_folder) {
    Sources sources;
    if (profile.empty()) {
        sources = {std::make_shared<SystemDriver>(openvino_folder), std::make_shared<BridgeSource>()};
        if (std::error_code ignored; !std::filesystem::exists(library_folder() / kBridgeLibrary, ignored)) {
            // The plugin was shipped as one file.
            sources.compiler =
                std::make_shared<CompilerFile>(openvino_folder / vcl::kLibraryName, CompilerSource::Rank::Usual);
        }
    } else {
        const auto machine = std::make_shared<VirtualSource>(profile);
        sources = {machine, machine};
    }
    if (!compiler_library.empty()) {
        sources.compiler = std::make_shared<CompilerFile>(compiler_library, CompilerSource::Rank::Named);
    }
    return sources;
}

}  // namespace opennpu
