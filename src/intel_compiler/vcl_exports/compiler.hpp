// entry_points.cpp exports the VCL interface for a library that defines `open_compiler` and `decode_layers`. Those two
// and the functions of `Compiler` may throw: the entry points turn that into a status and a log text.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "base/version.hpp"
#include "level_zero/declarations/vcl.hpp"

namespace opennpu::vcl {

/// Returns memory for one graph, or throws. The memory belongs to whoever asked for the compile.
using Allocate = std::function<std::uint8_t*(std::size_t size)>;

/// Where a compile leaves the weights. With `Outside` it makes the init graphs, and last the main graph.
enum class WeightsPlace { Inside, Outside };

struct Compiler {
    virtual ~Compiler() = default;

    /// The text is valid for as long as the compiler lives.
    virtual const char* name() const = 0;
    virtual Version version() const = 0;
    /// The names of the public options, with spaces between them.
    virtual std::string option_list() const = 0;
    /// `value` is null to ask about the key alone.
    virtual bool accepts(std::string_view key, const char* value) const = 0;

    /// Calls `allocate` once for each graph. Returns the descriptor, which may be empty.
    virtual std::string compile(Bytes model, std::string_view flags, WeightsPlace weights,
                                const Allocate& allocate) const = 0;
    /// The operations that it would compile: "<name><name>".
    virtual std::string supported_layers(Bytes model, std::string_view flags) const = 0;

    /// What the caller has given to `vclOpennpuSetTimeout`, for the calls that go on to Intel's compiler.
    std::optional<std::uint32_t> timeout;
};

std::unique_ptr<Compiler> open_compiler(const CompilerDesc& desc, const DeviceDesc& device);
/// Turns the raw measurements of a driver into the bytes of a list of `ze::LayerProfile`.
std::vector<std::uint8_t> decode_layers(Bytes payload, Bytes raw);

/// Does what `vclCompilerCreate` does, with `open` in place of `open_compiler`. It does not throw.
Status create_compiler(const std::function<std::unique_ptr<Compiler>()>& open, Compiler** compiler, LogHandle** log);

}  // namespace opennpu::vcl
