// Each returns its exit status, or throws.
#pragma once

#include "tools/models/core_setup.hpp"
#include "tools/terminal/model_commands.hpp"

namespace opennpu::cli {

Status run(const RunFlags& flags);
Status compile(const CompileFlags& flags);
Status reduce(const ReduceFlags& flags);
Status properties(const PropertiesFlags& flags);
Status portable_trial(const PortableTrialFlags& flags);

}  // namespace opennpu::cli
