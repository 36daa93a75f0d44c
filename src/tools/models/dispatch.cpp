// The entry point of a family's library of commands.
//
// The include of OpenVINO makes CMake build this file for each family, which puts the entry point into each library.
#include <openvino/core/version.hpp>

#include "base/error.hpp"
#include "base/wire.hpp"
#include "tools/terminal/commands.hpp"
#include "tools/terminal/terminal.hpp"

namespace opennpu::cli {
namespace {

/// Runs whichever of the commands has that name.
template <class Flags, class... Others>
ExitStatus run_named(std::string_view name, std::string_view packed, ExitStatus (*command)(const Flags&),
                     Others... others) {
    if (name == Flags::kCommand) {
        return command(wire::unpack<Flags>(packed));
    }
    if constexpr (sizeof...(others) != 0) {
        return run_named(name, packed, others...);
    }
    throw Error("The command is missing from the list in dispatch.cpp.");
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an exception escapes only if the error itself cannot be printed.
int opennpu_run_command(const char* command, const char* flags, std::size_t size) noexcept {
    try {
        return run_named(command, {flags, size}, run, compile, prepare, release, reduce, properties, portable_trial);
    } catch (const std::exception& error) {
        print_note(message_of(error));
        return CouldNot;
    }
}

}  // namespace opennpu::cli
