#pragma once

#include <atomic>

#include "base/json.hpp"
#include "compat/profile.hpp"
#include "formats/finding.hpp"
#include "formats/tally.hpp"
#include "level_zero/declarations/virtual_npu.hpp"
#include "virtual_npu/machine/handle.hpp"

namespace opennpu::virtual_npu {

class Machine;

/// The driver and the device have no state of their own. Their handles only lead to the machine that holds them.
template <class Handle>
struct PartOfMachine : Object<Handle> {
    static constexpr bool kSurvivesFork = true;
    explicit PartOfMachine(Machine& owner) : machine(owner) {}
    Machine& machine;
};
using VirtualDriver = PartOfMachine<ze::DriverHandle>;
using VirtualDevice = PartOfMachine<ze::DeviceHandle>;

/// One virtual machine: a profile, and what has happened on it. Thread-safe.
class Machine : public Object<virtual_abi::MachineHandle> {
public:
    static constexpr bool kSurvivesFork = true;

    /// Throws `Error` if the profile cannot be served here, or a file for the trace or the findings cannot be written.
    explicit Machine(Profile described);

    /// The machine for callers that cannot name one, such as Intel's plugin. The first call chooses it for the life of
    /// the process: the profile `wanted`, or else that of OPENNPU_VIRTUAL, or else Lunar Lake. A later call throws
    /// `Error` if it wants another profile.
    static Machine& process_default(const char* wanted = nullptr);

    /// Whether this is the default machine. Its callers may never ask for the reason behind a code, so a failed command
    /// is printed too.
    bool is_process_default() const;

    /// The facts against which this machine's driver judges a payload.
    MachineFacts facts() const;

    /// Throws `Refusal` for `call` unless this machine's driver has at least version `since` of the extension.
    void require(const char* extension, Version since, const char* call) const;

    /// Counts an inference. True for the one at which the profile loses the device.
    bool loses_device_now() {
        return profile.faults.device_lost_at != 0 && ++inferences_ == profile.faults.device_lost_at;
    }

    /// Ticks of the device's timer in a second.
    std::uint64_t timer_hertz() const;

    std::uint64_t memory_allocated() const { return allocated_; }
    /// Counts `size` bytes against the machine's memory for as long as the result lives. Throws `Refusal` if too little
    /// is left.
    static std::shared_ptr<void> claim_memory(const std::shared_ptr<Machine>& machine, std::uint64_t size);

    /// If OPENNPU_VIRTUAL_TRACE names a file, `trace` adds a line of JSON to it. On the path of an inference, ask
    /// `traces` first, since building the fields allocates.
    bool traces() const { return bool(trace_); }
    void trace(const char* event, const Json& fields) const;

    /// Adds a line to the findings file, if there is one, for something that works here and would not on the real
    /// machine. `fails` says that it has made an output wrong.
    static void record_finding(const char* kind, const Finding& finding, bool fails = false);
    /// Traces `call` if the process has begun to exit. Intel's driver would abort in it, since its state is a static
    /// object (intel/linux-npu-driver, umd/level_zero_driver/source/driver.cpp).
    void note_call(const char* call) const;

    /// Runs `step`. If that throws `Error`, the tally notes it as a refusal of `model`, which is a `tally_name`.
    template <class Step>
    auto tallied(const std::string& model, Step step) const {
        try {
            return step();
        } catch (const Error& error) {
            tally.note_refusal(model, error.reason());
            throw;
        }
    }

    const Profile profile;
    const Tally tally;
    VirtualDriver driver{*this};
    VirtualDevice device{*this};

private:
    std::atomic<std::uint64_t> inferences_ = 0;
    std::atomic<std::uint64_t> allocated_ = 0;
    const AppendingFile trace_;
};

}  // namespace opennpu::virtual_npu
