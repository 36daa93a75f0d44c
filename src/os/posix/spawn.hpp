// Starting a program. Only the sources of this folder use it, so it is no part of the contract of src/os.
#pragma once

#include <spawn.h>

#include <functional>

#include "os/command.hpp"

namespace opennpu {

/// Pointers to the texts and then null, as `exec` takes its arguments. They are valid while `texts` is unchanged.
std::vector<char*> terminated_list(std::vector<std::string>& texts);

/// Fills in the empty actions and attributes of `posix_spawn`. It must not throw.
using PrepareSpawn = std::function<void(posix_spawn_file_actions_t*, posix_spawnattr_t*)>;

/// Returns the new process's id. Throws `Error` if it cannot be started.
pid_t spawn(const Command& command, const PrepareSpawn& prepare);

}  // namespace opennpu
