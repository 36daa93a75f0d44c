#pragma once

#include "plugin/device/backend.hpp"

namespace opennpu {

/// The options of one call, or of the plugin between calls, with the machine that they select.
struct Settings {
    Config config;
    std::shared_ptr<Backend> backend;

    /// The result refers to this object.
    FilteredConfig filtered() const { return {config, *backend}; }
};

}  // namespace opennpu
