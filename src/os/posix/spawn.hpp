// Starting a program, as the sources of this folder share it.
#pragma once

#include <spawn.h>

#include "os/command.hpp"

namespace opennpu {

/// Pointers to the texts and then null, as `exec` takes its arguments. They are valid while `texts` is unchanged.
std::vector<char*> terminated_list(std::vector<std::string>& texts);

/// Returns the new process's id. Throws `Error`.
pid_t spawn(const Command& command, const posix_spawn_file_actions_t* actions, const posix_spawnattr_t* attributes);

}  // namespace opennpu
