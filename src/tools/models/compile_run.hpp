// Compiles a model for its targets, side by side, for `compile` and for `release`.
#pragma once

#include <openvino/core/model.hpp>

#include "tools/models/compile_targets.hpp"
#include "tools/user_files/config_file.hpp"

namespace opennpu::cli {

/// The model as the flags have it compiled for one of `shapes_of(flags)`. Throws `Error`.
std::shared_ptr<ov::Model> model_to_compile(const CompileFlags& flags, const std::string& shapes);

/// Compiles each of `targets`, fills it in, and adds the blobs or their bundle to `files`. Returns where the bundle can
/// be read until the files are published, or an empty path if there is none. Throws `Error`.
std::filesystem::path compile_targets(const CompileFlags& flags, const ConfigFile& config,
                                      std::vector<CompileTarget>& targets, OutputFiles& files,
                                      const CompileHooks& hooks = {});

}  // namespace opennpu::cli
