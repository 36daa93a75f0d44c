#pragma once

#include "plugin/compile/compiler_adapter.hpp"

namespace opennpu {

/// A compiler library with the VCL interface. It needs no device.
class PluginCompiler final : public CompilerAdapter {
public:
    /// Throws `Error` if the library cannot serve.
    explicit PluginCompiler(std::shared_ptr<const CompilerSource> source);

    std::string_view type_name() const override { return "PLUGIN"; }
    Version version() const override { return version_; }
    bool is_isolated() const override { return source_->is_isolated(); }
    Artifact compile(CompileJob job) const override;
    std::string supported_layers(const CompileJob& job) const override;
    std::optional<std::vector<ze::LayerProfile>> decode_profile(Bytes payload, Bytes raw) const override;

private:
    class Instance;

    bool ask_about(const std::string& key, const char* value) const override;

    std::shared_ptr<const CompilerSource> source_;
    SharedLibrary library_;
    Version version_;
};

}  // namespace opennpu
