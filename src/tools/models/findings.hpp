#pragma once

#include <filesystem>

#include "base/json.hpp"

namespace opennpu {

/// Collects what the virtual NPUs that are made from now on find wrong for the real machine.
class Findings {
public:
    /// Call it before any thread is started.
    Findings();

    /// A list of objects with `kind`, `node`, `type`, `message` and `fails`.
    Json so_far() const;

private:
    std::filesystem::path file_;
    std::uintmax_t start_ = 0;
};

}  // namespace opennpu
