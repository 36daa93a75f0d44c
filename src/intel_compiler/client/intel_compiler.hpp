#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "base/bytes.hpp"
#include "base/version.hpp"
#include "intel_compiler/client/location.hpp"
#include "intel_compiler/server/compiler_protocol.hpp"
#include "os/child_process.hpp"

namespace opennpu {

/// compiler_protocol.hpp says what `text` and `data` hold for each kind of request.
struct CompilerRequest {
    /// `IntelCompiler::ask` fills in the sizes.
    protocol::CompilerRequestHead head;
    std::string_view text;
    Bytes data;
    /// The time limit in seconds, in place of `timeout_from_environment()`.
    std::optional<std::uint32_t> timeout;
};

struct CompilerAnswer {
    protocol::CompilerAnswerHead head;
    std::string text;
    /// The text of an `Error`, made from the compiler's log and console. Empty if the request succeeded.
    std::string refusal;

    /// Throws the refusal as an `Error`, if there is one.
    CompilerAnswer& require_success();
};

/// Intel's compiler, run in child processes, since some models crash it or hang it. Calls that overlap get a process
/// each, and one idle process is kept. Thread-safe.
class IntelCompiler {
public:
    using Allocate = std::function<std::uint8_t*(std::size_t size)>;

    /// Returns the first compiler on this machine that works, and the same object on later calls. Throws `Error` if
    /// there is none.
    static std::shared_ptr<IntelCompiler> here();

    /// Throws `Error` if it does not start, or is too old.
    explicit IntelCompiler(CompilerLocation location);

    const CompilerLocation& location() const { return location_; }
    const std::string& name() const { return name_; }
    Version version() const { return version_; }
    const std::string& option_list() const { return option_list_; }
    /// `value` is null to ask about the key alone.
    bool accepts(std::string_view key, const char* value);

    /// Blocks until the compiler answers. `allocate` gives memory for each graph of the answer. A refusal comes back in
    /// the answer. Throws `Error` if the compiler dies or is stopped at the time limit, and the next call starts
    /// another.
    CompilerAnswer ask(CompilerRequest request, const Allocate& allocate);
    /// Throws `Error` unless the compiler starts now. The constructor does not prove that, since it may have used
    /// stored answers.
    void require_running() { ask({}, nullptr).require_success(); }
    /// The time inside the compiler over all calls so far, as its processes have measured it.
    std::uint64_t microseconds_inside() const { return microseconds_inside_; }

private:
    /// As `ask`, but the Windows compiler's answer is stored on disk, since a small question is not worth starting Wine
    /// for.
    CompilerAnswer ask_once(const CompilerRequest& request);
    std::unique_ptr<ChildProcess> idle_process(std::uint32_t timeout);
    std::unique_ptr<ChildProcess> new_process(std::uint32_t timeout) const;

    CompilerLocation location_;
    std::string name_;
    Version version_;
    std::string option_list_;
    std::atomic<std::uint64_t> microseconds_inside_ = 0;
    std::mutex mutex_;
    std::unique_ptr<ChildProcess> idle_;
};

}  // namespace opennpu
