#include "tools/models/dispatch.hpp"

#include "base/error.hpp"
#include "tools/terminal/terminal.hpp"

namespace opennpu::cli {

// NOLINTNEXTLINE(bugprone-exception-escape): only if the error itself cannot be printed.
int opennpu_run_command(const char* command, const char* flags, std::size_t size) noexcept {
    const std::string_view name = command;
    const std::string_view packed(flags, size);
    try {
        if (name == RunFlags::kCommand) {
            return run(wire::unpack<RunFlags>(packed));
        }
        if (name == ReduceFlags::kCommand) {
            return reduce(wire::unpack<ReduceFlags>(packed));
        }
        if (name == PortableTrialFlags::kCommand) {
            return portable_trial(wire::unpack<PortableTrialFlags>(packed));
        }
        return name == CompileFlags::kCommand ? compile(wire::unpack<CompileFlags>(packed))
                                              : properties(wire::unpack<PropertiesFlags>(packed));
    } catch (const std::exception& error) {
        print_note(message_of(error));
        return CouldNot;
    }
}

}  // namespace opennpu::cli
