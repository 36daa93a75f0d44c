// What the virtual NPU asks of its engine.
//
// The engine answers once on its first channel, to say whether it has started. Each later message there brings it
// another channel, on which it serves one request at a time. So each calling thread has a channel to itself.
#pragma once

#include "base/wire.hpp"
#include "formats/operation.hpp"
#include "formats/port.hpp"
#include "level_zero/declarations/npu_extensions.hpp"
#include "os/shared_block.hpp"

namespace opennpu::protocol {

inline constexpr const char* kEngineProgram = "opennpu-engine";

/// The kinds of an answer. A refusal's body is its text.
inline constexpr std::uint32_t kDone = 0;
inline constexpr std::uint32_t kRefused = 1;

enum class Kind : std::uint32_t { Ping, Map, ListTypes, ListOperations, Analyse, Load, Unload, Run };

struct Nothing {};

/// Bytes in a block that the engine has mapped.
struct Range {
    std::uint64_t block = 0;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

struct Model {
    Range xml;
    Range weights;
};

struct Ping {
    static constexpr Kind kKind = Kind::Ping;
    using Answer = Nothing;
};

/// The block's file is attached.
struct Map {
    static constexpr Kind kKind = Kind::Map;
    using Answer = Nothing;

    std::uint64_t block = 0;
    std::uint64_t size = 0;
    /// Blocks that the driver has freed since.
    std::vector<std::uint64_t> freed;

    auto fields() { return std::tie(block, size, freed); }
};

/// The name of every type of operation that OpenVINO has.
struct ListTypes {
    static constexpr Kind kKind = Kind::ListTypes;
    using Answer = std::vector<std::string>;
};

/// In an order in which they can run.
struct ListOperations {
    static constexpr Kind kKind = Kind::ListOperations;
    using Answer = std::vector<Operation>;

    Model model;
};

/// A constant that the plugin has marked as lying in the model's own file too.
struct OriginalWeight {
    std::uint64_t offset_in_file = 0;
    /// In the weights that the engine was given.
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

struct Analysis {
    /// The model's own ports, then its states, then a shape for each dynamic port.
    ModelSummary arguments;
    std::uint64_t own_inputs = 0;
    std::uint64_t own_outputs = 0;
    std::vector<Operation> operations;
    std::vector<OriginalWeight> original_weights;

    auto fields() { return std::tie(arguments, own_inputs, own_outputs, operations, original_weights); }
};

/// Refuses a model that no NPU takes.
struct Analyse {
    static constexpr Kind kKind = Kind::Analyse;
    using Answer = Analysis;

    Model model;
    /// The options, and the outputs as Intel's compiler has bounded them, if it was asked. Only their shapes count.
    ModelSummary bounded;

    auto fields() { return std::tie(model, bounded); }
};

/// The answer is the program's number. The model's bytes must stay as they are until it is unloaded.
struct Load {
    static constexpr Kind kKind = Kind::Load;
    using Answer = std::uint64_t;

    Model model;
    /// From the analysis, with the compiler's options.
    ModelSummary arguments;
    bool half_precision = false;

    auto fields() { return std::tie(model, arguments, half_precision); }
};

struct Unload {
    static constexpr Kind kKind = Kind::Unload;
    using Answer = Nothing;

    std::uint64_t program = 0;
};

/// Something in an NPU's narrow arithmetic that has changed an output.
struct Mishap {
    enum class Kind : std::uint32_t {
        Overflow,
        Underflow,
        /// An infinity or a NaN that no overflow explains.
        NotFinite,
        /// An input has an integer that does not fit 32 bits.
        WideInteger,
        /// 64-bit integers were ordered as 16-bit reals.
        RoundedInteger
    };

    Kind kind = Kind::Overflow;
    std::string node;
    std::string type;
    double value = 0;
    /// False if the output is no worse for it: it is itself too small for f16, or it is NaN in f32 too.
    bool fails = true;
    /// Whether an earlier inference of the program had it too.
    bool is_repeated = false;

    auto fields() { return std::tie(kind, node, type, value, fails, is_repeated); }
};

struct Outcome {
    /// If the model was compiled to measure them, and they were asked for.
    std::vector<ze::LayerProfile> layers;
    /// With half precision, this inference's first.
    std::optional<Mishap> mishap;

    auto fields() { return std::tie(layers, mishap); }
};

struct Run {
    static constexpr Kind kKind = Kind::Run;
    using Answer = Outcome;

    std::uint64_t program = 0;
    /// Inputs first. An output may share an input's memory.
    std::vector<Range> arguments;
    bool profile = false;

    auto fields() { return std::tie(program, arguments, profile); }
};

/// What a family's engine library exports. It serves the channel with that descriptor until it closes.
extern "C" [[gnu::visibility("default")]] void opennpu_serve_channel(int socket) noexcept;

}  // namespace opennpu::protocol
