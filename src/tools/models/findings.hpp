// Collects the findings of virtual NPUs: things that would go wrong on the real machine.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>

namespace opennpu::cli {

class FindingsLog {
public:
    /// Construct it before any virtual NPU or thread is started, since it sets an environment variable.
    /// If it `is_shared`, the findings go to the file that the user has named in that variable, if they can be read
    /// back from there.
    explicit FindingsLog(bool is_shared);

    /// The findings since the last call, as a list of objects with `kind`, `node`, `type`, `message` and `fails`.
    nlohmann::ordered_json take();

private:
    std::filesystem::path file_;
    /// The file may already hold the findings of other runs.
    std::uintmax_t start_ = 0;
};

/// An overflow fails a comparison even if the outputs match, since a NaN that equals the CPU's NaN proves nothing.
bool is_failing(const nlohmann::ordered_json& finding, bool were_outputs_compared);

}  // namespace opennpu::cli
