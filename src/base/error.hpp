#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace opennpu {

/// A refusal in three parts: what was refused, why, and what to try. `what()` holds all three.
class Error : public std::runtime_error {
public:
    explicit Error(std::string summary, std::string detail = {}, std::string hint = {});

    /// Takes the parts back from a `what()` that has crossed a C interface. Any other text is all summary.
    static Error from_text(std::string_view text);

    /// The summary and the detail in one, to serve as the detail of another error.
    std::string reason() const;

    const std::string& summary() const { return summary_; }
    const std::string& detail() const { return detail_; }
    const std::string& hint() const { return hint_; }

private:
    std::string summary_;
    std::string detail_;
    std::string hint_;
};

/// The text of an exception, without the source locations that OpenVINO puts in front of it.
std::string message_of(const std::exception& error);

/// The text of an `errno` value.
std::string system_message(int code);

}  // namespace opennpu
