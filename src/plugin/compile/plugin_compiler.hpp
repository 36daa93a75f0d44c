#pragma once

#include "plugin/compile/compiler_adapter.hpp"

namespace opennpu {

/// A compiler library, reached through Intel's C interface for compilers, VCL. It needs no device, so it can compile
/// for other machines.
class PluginCompiler final : public CompilerAdapter {
public:
    /// Throws `Error` if the library cannot be loaded or started, or if its VCL is too old.
    explicit PluginCompiler(std::shared_ptr<const CompilerSource> source);

    std::string_view type_name() const override { return "PLUGIN"; }
    Version version() const override { return version_; }
    bool is_isolated() const override { return source_->is_isolated(); }
    Artifact compile(CompileJob job) const override;
    std::string supported_layers(const CompileJob& job) const override;
    std::optional<std::vector<ze::LayerProfile>> decode_profile(Bytes payload, Bytes raw) const override;

private:
    class VclInstance;

    bool ask_about(const std::string& key, const char* value) const override;

    std::shared_ptr<const CompilerSource> source_;
    SharedLibrary library_;
    Version version_;
};

}  // namespace opennpu
