#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace opennpu {

/// A program with its arguments. No shell reads them.
struct Command {
    std::filesystem::path program;
    std::vector<std::string> arguments;
    /// Changes to this process's environment. Nothing unsets a variable.
    std::map<std::string, std::optional<std::string>> variables;

    /// Waits for it, and tells whether it succeeded. With a `log`, its output goes there.
    bool run(const std::filesystem::path& log = {}) const;
};

/// The first of these names that is a program on PATH. Empty if none is.
std::filesystem::path find_program(const std::vector<std::string>& names);

}  // namespace opennpu
