#pragma once

#include <string_view>

namespace opennpu {

/// In the order, and with the values, of `ov::log::Level`.
enum class LogLevel { None = -1, Error, Warning, Info, Debug, Trace };

/// Writes whole lines to standard error, from any thread. It is a value and not a global, so that two `ov::Core`
/// objects in one process keep their own levels.
class Log {
public:
    explicit Log(LogLevel level) : level_(level) {}

    /// Lets a caller skip building a costly debug message.
    bool shows_debug() const { return level_ >= LogLevel::Debug; }

    /// Warns that a result differs from what was asked for. Unlike `warning`, it is shown unless logging is off.
    void notice(std::string_view message) const { write(LogLevel::Error, "warning", message); }
    void warning(std::string_view message) const { write(LogLevel::Warning, "warning", message); }
    void info(std::string_view message) const { write(LogLevel::Info, "info", message); }
    void debug(std::string_view message) const { write(LogLevel::Debug, "debug", message); }

private:
    void write(LogLevel from, std::string_view label, std::string_view message) const;

    LogLevel level_;
};

}  // namespace opennpu
