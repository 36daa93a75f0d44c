#pragma once

#include "level_zero/wrappers/sources.hpp"
#include "os/lazy.hpp"

namespace opennpu {

/// The drivers behind this system's Level Zero loader.
class SystemDriver final : public DriverSource {
public:
    /// `openvino_folder` holds the libopenvino in use, for the diagnosis. It may be empty.
    explicit SystemDriver(std::filesystem::path openvino_folder) : openvino_folder_(std::move(openvino_folder)) {}

    SharedLibrary loader() const override;
    std::vector<ze::DriverHandle*> drivers(const Api& api) const override;
    Error explain_absence(const Error& cause) const override;

private:
    std::filesystem::path openvino_folder_;
};

/// A compiler library, by its file.
class CompilerFile : public CompilerSource {
public:
    CompilerFile(std::string file, Rank rank) : file_(std::move(file)), rank_(rank) {}

    SharedLibrary library() const override { return SharedLibrary(file_); }
    vcl::Status create(const SharedLibrary& library, const vcl::DeviceDesc& device, vcl::Compiler** compiler,
                       vcl::LogHandle** log) const override;
    Rank rank() const override { return rank_; }

private:
    std::string file_;
    Rank rank_;
};

/// Intel's compiler wherever it is, through the bridge.
class BridgeSource final : public CompilerFile {
public:
    BridgeSource();

    SharedLibrary library() const override;
    Rank rank() const override;
    bool is_isolated() const override { return true; }

private:
    mutable Lazy<Rank> rank_of_first_;
};

}  // namespace opennpu
