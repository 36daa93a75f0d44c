// Reading a model, and the changes that command-line flags make to it. Each throws `Error`.
#pragma once

#include <filesystem>
#include <openvino/runtime/core.hpp>

#include "base/log.hpp"
#include "tools/terminal/model_commands.hpp"

namespace opennpu {

std::shared_ptr<ov::Model> read_model_file(ov::Core& core, const std::filesystem::path& path);

/// The position of the port that has this tensor name or node name.
std::size_t find_port(const std::vector<ov::Output<const ov::Node>>& ports, const std::string& name);

/// "a[1,3,224,224],b[1,1..8]", or "[1,128]", "1,128" or "1x128" for every input.
void reshape_model(ov::Model& model, std::string_view shapes);

/// With 1, only a dynamic batch changes, with a warning. The batch is N of an input's layout, or else its first axis.
void set_model_batch(ov::Model& model, std::int64_t batch, const Log& log);

std::shared_ptr<ov::Model> with_conversions(const std::shared_ptr<ov::Model>& model, const Conversions& conversions);

/// Stores the constant of each product as Intel's compiler wants it. One that it has to transpose itself stays in a
/// weightless blob.
void transpose_weights(ov::Model& model);

}  // namespace opennpu
