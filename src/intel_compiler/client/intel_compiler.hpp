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

struct CompilerRequest {
    /// Its sizes are filled in on the way.
    protocol::CompilerRequestHead head;
    std::string_view text;
    Bytes data;
};

struct CompilerAnswer {
    protocol::CompilerAnswerHead head;
    std::string text;
    /// The text of an `Error`, from its log and its console. Empty if it succeeded.
    std::string refusal;

    /// Throws that `Error`.
    CompilerAnswer& require_success();
};

/// Intel's compiler, in processes of its own: one for each call that overlaps. Thread-safe.
class IntelCompiler {
public:
    using Allocate = std::function<std::uint8_t*(std::size_t size)>;

    /// The first that works of those on this machine. Throws `Error`.
    static std::shared_ptr<IntelCompiler> here();

    /// Throws `Error` if it does not start, or is too old.
    explicit IntelCompiler(CompilerLocation location);

    const CompilerLocation& location() const { return location_; }
    const std::string& name() const { return name_; }
    Version version() const { return version_; }
    const std::string& option_list() const { return option_list_; }
    /// `value` may be null.
    bool accepts(std::string_view key, const char* value);

    /// `allocate` gives memory for each graph of the answer. Throws `Error` if the compiler dies; the next call starts
    /// another.
    CompilerAnswer ask(CompilerRequest request, const Allocate& allocate);
    /// Throws `Error` unless it starts now. Its version and its options may only be remembered.
    void require_running() { ask({}, nullptr).require_success(); }
    /// Over all calls so far, as its processes have measured it.
    std::uint64_t microseconds_inside() const { return microseconds_inside_; }

private:
    /// For small questions, which are not worth starting Wine for.
    CompilerAnswer ask_once(const CompilerRequest& request);
    std::unique_ptr<ChildProcess> idle_process();

    CompilerLocation location_;
    std::string name_;
    Version version_;
    std::string option_list_;
    std::atomic<std::uint64_t> microseconds_inside_ = 0;
    std::mutex mutex_;
    std::unique_ptr<ChildProcess> idle_;
};

}  // namespace opennpu
