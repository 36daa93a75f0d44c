// What the bridge asks of the process that holds Intel's compiler. MinGW builds this header too, so it must
// not depend on src/base or src/os.
//
// A request is its head, its text and its data. An answer is its head, its log, its text, and then for each graph a
// 64-bit size and that many bytes. The process keeps nothing from one request to the next.
#pragma once

#include "level_zero/declarations/vcl.hpp"

namespace opennpu::protocol {

/// What the process sends first under Wine, to show that Wine has started it.
inline constexpr char kWineGreeting = 1;

enum class Ask : std::uint32_t {
    /// Answers with the compiler's name and, on the next line, its options.
    Describe,
    /// The text is an option, and the data its value if there is one.
    Accepts,
    /// For these three the text is the build flags, and the data the model. The answer's text is the descriptor, or the
    /// layers.
    Compile,
    CompileWeightless,
    Query,
    /// The text is the measurements, and the data the payload. The layers come as one graph.
    DecodeProfile,
};

struct CompilerRequestHead {
    Ask ask = Ask::Describe;
    vcl::CompilerDesc desc;
    vcl::DeviceDesc device;
    std::uint64_t text_size = 0;
    std::uint64_t data_size = 0;
};

struct CompilerAnswerHead {
    vcl::Status result = vcl::Status::Success;
    vcl::ApiVersion api{};
    vcl::ApiVersion compiler{};
    std::uint32_t graphs = 0;
    /// The time spent inside the compiler.
    std::uint64_t microseconds = 0;
    std::uint64_t log_size = 0;
    std::uint64_t text_size = 0;
};

static_assert(sizeof(CompilerRequestHead) == 56 && sizeof(CompilerAnswerHead) == 40);

}  // namespace opennpu::protocol
