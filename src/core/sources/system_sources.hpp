#pragma once

#include "core/driver/sources.hpp"

namespace opennpu {

/// The drivers behind this system's Level Zero loader.
class SystemDriver final : public DriverSource {
public:
    /// `openvino_folder` holds the libopenvino in use, for the diagnosis. It may be empty.
    explicit SystemDriver(std::filesystem::path openvino_folder) : openvino_folder_(std::move(openvino_folder)) {}

    SharedLibrary loader() const override;
    std::vector<ze::Driver*> drivers(const Api& api) const override;
    Error explain_absence(const Error& cause) const override;

private:
    std::filesystem::path openvino_folder_;
};

/// A compiler library, by its file.
class CompilerFile final : public CompilerSource {
public:
    CompilerFile(std::string file, bool was_named) : file_(std::move(file)), was_named_(was_named) {}

    SharedLibrary library() const override { return SharedLibrary(file_); }
    vcl::Result create(const SharedLibrary& library, const vcl::DeviceDesc& device, vcl::Compiler** compiler,
                       vcl::LogHandle** log) const override;
    bool was_named() const override { return was_named_; }

private:
    std::string file_;
    bool was_named_;
};

}  // namespace opennpu
