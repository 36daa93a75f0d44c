#pragma once

#include "plugin/compile/compiler_adapter.hpp"

namespace opennpu {

/// The compiler inside the NPU driver, reached through its graph extension. Every job must have a context.
class DriverCompiler final : public CompilerAdapter {
public:
    explicit DriverCompiler(std::shared_ptr<const Device> device);

    std::string_view type_name() const override { return "DRIVER"; }
    Version version() const override { return device_->compiler_version(); }
    Artifact compile(CompileJob job) const override;
    std::string supported_layers(const CompileJob& job) const override;
    std::optional<std::vector<ze::LayerProfile>> decode_profile(Bytes /*payload*/, Bytes /*raw*/) const override {
        return std::nullopt;
    }

private:
    bool ask_about(const std::string& key, const char* value) const override;
    /// The result points into `job`. Throws `Error` if the driver cannot take the job.
    ze::GraphDesc describe(const CompileJob& job) const;

    std::shared_ptr<const Device> device_;
};

}  // namespace opennpu
