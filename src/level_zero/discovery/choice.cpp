#include "level_zero/discovery/choice.hpp"

#include "intel_compiler/client/location.hpp"
#include "level_zero/discovery/system_sources.hpp"
#include "level_zero/discovery/virtual_source.hpp"

namespace opennpu {
namespace {

/// A compiler library that is known by its file.
class CompilerFile : public CompilerSource {
public:
    CompilerFile(std::string file, Rank rank) : file_(std::move(file)), rank_(rank) {}

    SharedLibrary library() const override { return SharedLibrary(file_); }
    Rank rank() const override { return rank_; }

    vcl::Status create(const SharedLibrary& library, const vcl::DeviceDesc& device, vcl::Compiler** compiler,
                       vcl::LogHandle** log) const override {
        const vcl::CompilerDesc desc;
        return library.require<decltype(vcl::vclCompilerCreate)>("vclCompilerCreate")(&desc, &device, compiler, log);
    }

private:
    std::string file_;
    Rank rank_;
};

/// Intel's compiler, wherever it is installed. The bridge library runs it in a process of its own.
class BridgeSource final : public CompilerFile {
public:
    BridgeSource() : CompilerFile(library_folder() / kBridgeLibrary, Rank::Usual) {}

    bool is_isolated() const override { return true; }

    SharedLibrary library() const override {
        // Most machines have no such compiler, and are spared loading the bridge.
        if (find_intel_compilers().empty()) {
            throw Error("Intel's compiler is not installed.", {}, kInstallAdvice);
        }
        return CompilerFile::library();
    }

    Rank rank() const override {
        const auto look = [] {
            const std::vector<CompilerLocation> found = find_intel_compilers();
            return !found.empty() && found[0].is_openvinos ? Rank::Usual : Rank::Reserve;
        };
        return rank_of_first_.ensure(look).get();
    }

private:
    mutable Lazy<Rank> rank_of_first_;
};

}  // namespace

Sources choose_sources(const std::string& profile, const std::string& compiler_library,
                       const std::filesystem::path& openvino_folder) {
    Sources sources;
    if (profile.empty()) {
        sources = {std::make_shared<SystemDriver>(openvino_folder), std::make_shared<BridgeSource>()};
        if (std::error_code ignored; !std::filesystem::exists(library_folder() / kBridgeLibrary, ignored)) {
            // A plugin that was shipped as one file has no bridge, and opens OpenVINO's compiler library itself.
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
