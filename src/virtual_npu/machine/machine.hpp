#pragma once

#include <atomic>
#include <nlohmann/json_fwd.hpp>

#include "compat/profile.hpp"
#include "formats/finding.hpp"
#include "formats/tally.hpp"
#include "level_zero/declarations/virtual_npu.hpp"
#include "virtual_npu/machine/event_file.hpp"
#include "virtual_npu/machine/handle.hpp"

namespace opennpu::virtual_npu {

class Machine;

template <class Handle>
struct PartOfMachine : Object<Handle> {
    static constexpr bool kSurvivesFork = true;
    explicit PartOfMachine(Machine& owner) : machine(owner) {}
    Machine& machine;
};
using Driver = PartOfMachine<ze::DriverHandle>;
using Device = PartOfMachine<ze::DeviceHandle>;

/// One virtual machine: a profile, and what has happened on it. Thread-safe.
class Machine : public Object<virtual_abi::MachineHandle> {
public:
    static constexpr bool kSurvivesFork = true;

    explicit Machine(Profile described);

    /// For callers that cannot name a machine: the one chosen, or else that of OPENNPU_VIRTUAL, or else Lunar Lake.
    static Machine& process_default();

    /// Whether it is that one. Its callers may well not ask for the reason behind a code.
    bool is_process_default() const;

    /// What its driver demands of a payload.
    MachineFacts facts() const;

    /// Refuses a call that this machine's driver is too old for.
    void require(const char* extension, Version since, const char* call) const;

    /// Counts an inference. True for the one at which the profile loses the device.
    bool loses_device_now() {
        return profile.faults.device_lost_at != 0 && ++inferences_ == profile.faults.device_lost_at;
    }

    /// Ticks of the device's timer in a second.
    std::uint64_t timer_hertz() const;

    std::uint64_t memory_total() const;
    std::uint64_t memory_allocated() const { return allocated_; }

    /// With OPENNPU_VIRTUAL_TRACE, each event is a line of JSON in that file.
    bool traces() const { return trace_.is_open(); }
    void trace(const char* event, const nlohmann::ordered_json& fields) const;

    /// Something that works here, and would not on the real machine. It `fails` if it has made an output wrong.
    void record_finding(const char* kind, const Finding& finding, bool fails = false) const;
    /// Traces a call that comes after the process has begun to exit. Intel's driver would abort in it.
    void note_call(const char* call) const;

    const Profile profile;
    const Tally tally;
    Driver driver{*this};
    Device device{*this};

private:
    friend class MemoryClaim;

    std::atomic<std::uint64_t> inferences_ = 0;
    std::atomic<std::uint64_t> allocated_ = 0;
    const EventFile trace_{"OPENNPU_VIRTUAL_TRACE"};
    const char* const findings_variable_ = virtual_abi::kFindingsVariable;
};

/// A share of a machine's memory.
class MemoryClaim {
public:
    /// Throws `Refusal` if the machine has too little left.
    MemoryClaim(std::shared_ptr<Machine> machine, std::uint64_t size);
    ~MemoryClaim() { machine_->allocated_ -= size_; }
    MemoryClaim(const MemoryClaim&) = delete;
    MemoryClaim& operator=(const MemoryClaim&) = delete;

private:
    std::shared_ptr<Machine> machine_;
    std::uint64_t size_;
};

}  // namespace opennpu::virtual_npu
