#pragma once

#include "level_zero/wrappers/sources.hpp"

namespace opennpu {

/// The drivers behind this system's Level Zero loader.
class SystemDriver final : public DriverSource {
public:
    /// `openvino_folder` holds the libopenvino in use, for the diagnosis. It may be empty.
    explicit SystemDriver(std::filesystem::path openvino_folder) : openvino_folder_(std::move(openvino_folder)) {}

    SharedLibrary loader() const override;
    std::vector<ze::DriverHandle*> drivers(const Api& api) const override;
    /// Names the first broken layer and its fix, or repeats `cause` if every file is in place.
    Error explain_absence(const Error& cause) const override;

private:
    std::filesystem::path openvino_folder_;
};

}  // namespace opennpu
