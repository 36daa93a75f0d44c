#pragma once

#include <openvino/runtime/core.hpp>

#include "tools/user_files/config_file.hpp"

namespace opennpu {

/// Compiles for a platform that need not be here, and loads nothing.
class OfflineCompiler {
public:
    /// `profile` is empty for Intel's compiler, and `platform` for the device's own. Throws `Error`.
    OfflineCompiler(const std::string& profile, const std::string& platform, const ConfigFile& config);

    /// `changes` win over the config file. A HETERO model needs this object until it has been exported. Throws `Error`.
    ov::CompiledModel compile(const std::shared_ptr<ov::Model>& model, const std::string& device, ov::AnyMap changes);

private:
    const ConfigFile& config_;
    bool is_virtual_;
    ov::AnyMap properties_;
    ov::Core core_;
};

/// One Relu, for finding out what is refused whatever the model.
std::shared_ptr<ov::Model> trivial_model();

}  // namespace opennpu
