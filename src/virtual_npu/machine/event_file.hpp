#pragma once

#include "base/json.hpp"
#include "os/file_system.hpp"

namespace opennpu::virtual_npu {

/// The file that an environment variable names, which gets a line of JSON for each event. Thread-safe.
class EventFile {
public:
    /// Throws `Error` if the variable is set, and the file cannot be written.
    explicit EventFile(const char* variable);

    bool is_open() const { return bool(file_); }
    void append(const Json& event) const;

private:
    AppendingFile file_;
};

}  // namespace opennpu::virtual_npu
