#include "intel_compiler/client/intel_compiler.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "base/error.hpp"
#include "base/text.hpp"
#include "intel_compiler/client/answers.hpp"
#include "intel_compiler/client/console.hpp"
#include "intel_compiler/client/time_limit.hpp"
#include "os/progress.hpp"

namespace opennpu {
namespace {

constexpr const char* kReduceAdvice = "`opennpu reduce` finds the smallest part of the model that fails in this way.";

struct KnownCompilers {
    std::mutex mutex;
    std::map<std::string, std::shared_ptr<IntelCompiler>> by_place;
};

/// Runs `step`, which waits on the channel of `process`, and returns whether that succeeded. After `timeout` seconds it
/// kills the process, which makes the step fail, and throws `late`.
bool within_limit(const ChildProcess& process, std::uint32_t timeout, const Error& late,
                  const std::function<bool()>& step) {
    std::atomic<bool> is_late = false;
    const std::jthread watch = every_second([&](std::uint32_t seconds) {
        if (seconds == timeout) {
            is_late = true;
            process.kill();
        }
    });
    const bool has_succeeded = step();
    if (!has_succeeded && is_late) {
        throw Error(late);
    }
    return has_succeeded;
}

Error timeout_with_model(std::uint32_t timeout) {
    return Error(
        ErrorKind::TimedOut, "Intel's compiler was stopped.",
        fmt::format("it had not finished at the time limit of {} s.", timeout),
        fmt::format("a large model may need more time: raise --timeout or {}, or set it to 0 for no limit. If "
                    "the compiler hangs, `opennpu reduce` with a short --timeout finds the part that causes it.",
                    kTimeoutVariable));
}

/// `what` completes "it did not ...".
Error timeout_without_model(std::string_view what, std::uint32_t timeout) {
    return Error(ErrorKind::TimedOut, "Intel's compiler was stopped.",
                 fmt::format("it did not {} within {} s.", what, timeout),
                 fmt::format("raise --timeout or {} if that is short for this machine. Otherwise install the compiler "
                             "again.",
                             kTimeoutVariable));
}

/// Sends a request and receives its answer. Returns false if the process went away, or answered with nonsense.
bool exchange(const Channel& channel, const CompilerRequest& request, const IntelCompiler::Allocate& allocate,
              CompilerAnswer& answer, std::string& log) {
    constexpr std::uint64_t kLongestText = std::uint64_t{1} << 30U;
    if (!channel.send_bytes(&request.head, sizeof(request.head)) ||
        !channel.send_bytes(request.text.data(), request.text.size()) ||
        !channel.send_bytes(request.data.data(), request.data.size()) ||
        !channel.receive_bytes(&answer.head, sizeof(answer.head)) ||
        std::max(answer.head.log_size, answer.head.text_size) > kLongestText) {
        return false;
    }
    log.resize(answer.head.log_size);
    answer.text.resize(answer.head.text_size);
    bool is_whole =
        channel.receive_bytes(log.data(), log.size()) && channel.receive_bytes(answer.text.data(), answer.text.size());
    for (std::uint32_t graph = 0; is_whole && graph < answer.head.graphs; ++graph) {
        std::uint64_t size = 0;
        is_whole = channel.receive_bytes(&size, sizeof(size)) && channel.receive_bytes(allocate(size), size);
    }
    return is_whole;
}

Error death_of(const ChildProcess::Ending& ending, const std::string& reasons, bool had_a_model) {
    const char* hint = had_a_model ? kReduceAdvice : "install it again.";
    return Error(ending.was_killed ? ErrorKind::Killed : ErrorKind::Refused, "Intel's compiler died.",
                 fmt::format("its process {}.{}{}", ending.how, reasons.empty() ? "" : " ", reasons),
                 ending.was_killed ? "compile again. If nobody killed it, the system ran out of memory." : hint);
}

/// Wine's server exits with its last process, and drops a new one that arrives at that moment. So a failed start is
/// tried again.
std::unique_ptr<ChildProcess> start_under_wine(const Command& command, std::uint32_t timeout) {
    constexpr int kMostAttempts = 3;
    constexpr int kStandardInput = 0;
    constexpr std::size_t kLongestReason = 400;
    for (int attempt = 1;; ++attempt) {
        auto process = std::make_unique<ChildProcess>(command, kStandardInput);
        char greeting = 0;
        if (within_limit(*process, timeout, timeout_without_model("start under Wine", timeout),
                         [&] { return process->channel().receive_bytes(&greeting, 1); })) {
            return process;
        }
        if (attempt == kMostAttempts) {
            const ChildProcess::Ending& ending = process->end();
            throw Error(
                "Intel's compiler died before Wine had started it.",
                fmt::format("its process {}. {}", ending.how,
                            printable_lines(shortened(trim(without_colours(process->take_console())), kLongestReason))),
                "check that Wine works, and run `opennpu compiler install` as the user who compiles.");
        }
    }
}

std::string refusal_from(std::string_view log, std::string_view console, vcl::Status result) {
    constexpr std::string_view kPreamble = "Compiler returned msg:";
    const std::size_t start = log.find(kPreamble);
    std::string summary = reasons_in(log.substr(start == std::string_view::npos ? 0 : start + kPreamble.size()));
    if (summary.empty()) {
        summary = fmt::format("It returned {:#x}", static_cast<std::uint32_t>(result));
    }
    const std::string reasons = reasons_in(console);
    return Error(summary, reasons == summary ? "" : reasons, kReduceAdvice).what();
}

bool asks_for_log(std::string_view flags) {
    constexpr std::array kLevels{"WARNING", "INFO", "DEBUG", "TRACE"};
    return std::any_of(kLevels.begin(), kLevels.end(), [&](const char* level) {
        return flags.find(fmt::format("LOG_LEVEL=\"LOG_{}", level)) != std::string_view::npos;
    });
}

}  // namespace

CompilerAnswer& CompilerAnswer::require_success() { return refusal.empty() ? *this : throw Error::from_text(refusal); }

std::shared_ptr<IntelCompiler> IntelCompiler::here() {
    auto& known = of_this_process<KnownCompilers>();
    const std::scoped_lock lock(known.mutex);
    std::optional<Error> failure;
    for (CompilerLocation& location : find_intel_compilers()) {
        try {
            auto& compiler = known.by_place[location.path.string() + location.identity];
            return compiler ? compiler : compiler = std::make_shared<IntelCompiler>(location);
        } catch (const Error& error) {
            failure = error;
        }
    }
    throw failure.value_or(Error("Intel's compiler is not installed.", {}, kInstallAdvice));
}

IntelCompiler::IntelCompiler(CompilerLocation location) : location_(std::move(location)) {
    // This throws if Wine has been removed, which a stored answer would hide.
    location_.command();
    CompilerAnswer answer = ask_once({});
    const Version api{answer.require_success().head.api.major, answer.head.api.minor};
    if (const Version needed{vcl::kApiVersion.major, vcl::kApiVersion.minor}; api < needed) {
        throw Error(fmt::format("The compiler in {} is too old.", quote(location_.path.string())),
                    fmt::format("VCL {} is needed, and {} was found.", needed.short_text(), api.short_text()),
                    "run `opennpu compiler install --release 2026.4`, or a later one.");
    }
    version_ = {answer.head.compiler.major, answer.head.compiler.minor};
    name_ = answer.text.substr(0, answer.text.find('\n'));
    option_list_ = trim(answer.text.substr(name_.size()));
}

bool IntelCompiler::accepts(std::string_view key, const char* value) {
    if (value != nullptr && std::string_view(value) == "NO_WEIGHTS_COPY") {
        // A model that is serialized in that way holds addresses, which mean nothing in the compiler's process.
        return false;
    }
    return ask_once({{protocol::Ask::Accepts}, key, as_bytes(value != nullptr ? value : "")}).refusal.empty();
}

CompilerAnswer IntelCompiler::ask_once(const CompilerRequest& request) {
    const std::string question = fmt::format("{} {} {}={}", location_.identity, static_cast<int>(request.head.ask),
                                             request.text, as_text(request.data));
    if (const auto known = location_.is_for_windows ? recall_answer(question) : std::nullopt) {
        return {{.api = {known->at(0), known->at(1)}, .compiler = {known->at(2), known->at(3)}},
                known->at(4),
                known->at(5)};
    }
    CompilerAnswer answer = ask(request, nullptr);
    const auto& head = answer.head;
    if (location_.is_for_windows && (answer.refusal.empty() || head.result == vcl::Status::UnsupportedFeature)) {
        remember_answer(question, {head.api.major, head.api.minor, head.compiler.major, head.compiler.minor,
                                   answer.text, answer.refusal});
    }
    return answer;
}

std::unique_ptr<ChildProcess> IntelCompiler::idle_process(std::uint32_t timeout) {
    std::unique_lock lock(mutex_);
    auto process = std::move(idle_);
    lock.unlock();
    // An idle process sends nothing, so a readable channel means that it has been killed.
    if (process && !process->channel().is_readable()) {
        return process;
    }
    return new_process(timeout);
}

std::unique_ptr<ChildProcess> IntelCompiler::new_process(std::uint32_t timeout) const {
    return location_.is_for_windows ? start_under_wine(location_.command(), brief_timeout(timeout))
                                    : std::make_unique<ChildProcess>(location_.command());
}

CompilerAnswer IntelCompiler::ask(CompilerRequest request, const Allocate& allocate) {
    request.head.text_size = request.text.size();
    request.head.data_size = request.data.size();
    const bool has_model = request.head.ask >= protocol::Ask::Compile;
    const std::uint32_t given = request.timeout.value_or(timeout_from_environment());
    const std::uint32_t timeout = has_model ? given : brief_timeout(given);
    const Error late = has_model ? timeout_with_model(timeout) : timeout_without_model("answer a question", timeout);
    // The compiler writes this trace into its working folder, which must be that which the caller has now.
    const bool writes_trace = has_model && request.text.find(kScheduleTraceSetting) != std::string_view::npos;
    auto process = writes_trace ? new_process(timeout) : idle_process(timeout);
    CompilerAnswer answer;
    std::string log;
    if (!within_limit(*process, timeout, late,
                      [&] { return exchange(process->channel(), request, allocate, answer, log); })) {
        const ChildProcess::Ending& ending = process->end();
        throw death_of(ending, reasons_in(process->take_console()), has_model);
    }
    microseconds_inside_ += answer.head.microseconds;
    const std::string console = process->take_console();
    if (asks_for_log(request.text)) {
        static_cast<void>(std::fputs(printable_lines(without_colours(console)).c_str(), stderr));
    }
    if (answer.head.result != vcl::Status::Success) {
        answer.refusal = refusal_from(log, console, answer.head.result);
    }
    if (!writes_trace) {
        const std::scoped_lock lock(mutex_);
        idle_.swap(process);
    }
    return answer;
}

}  // namespace opennpu
