// What a library must define for entry_points.cpp to give it the VCL interface. Each function may throw.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "base/version.hpp"
#include "level_zero/declarations/vcl.hpp"

namespace opennpu::vcl {

/// Gives memory for one graph.
using Allocate = std::function<std::uint8_t*(std::size_t size)>;

struct Compiler {
    virtual ~Compiler() = default;

    /// Valid for as long as this is.
    virtual const char* name() const = 0;
    virtual Version version() const = 0;
    virtual std::string option_list() const = 0;
    /// `value` may be null.
    virtual bool accepts(std::string_view key, const char* value) const = 0;

    /// Returns the descriptor, which may be empty.
    virtual std::string compile(Bytes model, std::string_view flags, const Allocate& allocate) const = 0;
    /// The same, with an allocation for each init graph, and last one for the main graph.
    virtual std::string compile_weightless(Bytes model, std::string_view flags, const Allocate& allocate) const = 0;
    /// The operations that it would compile: "<name><name>".
    virtual std::string supported_layers(Bytes model, std::string_view flags) const = 0;
};

std::unique_ptr<Compiler> open_compiler(const CompilerDesc& desc, const DeviceDesc& device);
std::vector<std::uint8_t> decode_layers(Bytes payload, Bytes raw);

/// `vclCompilerCreate` with another way to open one. It does not throw.
Status create_compiler(const std::function<std::unique_ptr<Compiler>()>& open, Compiler** compiler, LogHandle** log);

}  // namespace opennpu::vcl
