#pragma once

#include "base/json.hpp"

namespace opennpu::virtual_npu {

/// The file that an environment variable names, which gets a line of JSON for each event. Thread-safe.
class EventFile {
public:
    /// Throws `Error` if the variable is set, and the file cannot be written.
    explicit EventFile(const char* variable);
    ~EventFile();
    EventFile(const EventFile&) = delete;
    EventFile& operator=(const EventFile&) = delete;

    bool is_open() const { return descriptor_ >= 0; }
    void append(const Json& event) const;

private:
    int descriptor_ = -1;
};

}  // namespace opennpu::virtual_npu
