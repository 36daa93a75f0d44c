#pragma once

#include "virtual_npu/driver/command_list.hpp"
#include "virtual_npu/driver/memory_in_use.hpp"

namespace opennpu::virtual_npu {

/// The commands of one submit, with the memory that they use, which the caller may free while they run.
class Submission {
public:
    struct Outcome {
        ze::Result code = ze::Result::Success;
        std::string reason;
    };

    /// Throws `Refusal` for what a driver can tell at once, and touches no memory then. `context` must outlive it.
    Submission(VirtualContext& context, std::uint64_t queue, std::span<ze::CommandListHandle* const> lists);

    /// Call it once. It holds nothing afterwards, so that whoever sees the fence may free a payload.
    Outcome run() noexcept;

private:
    VirtualContext& context_;
    std::vector<Command> commands_;
    std::vector<std::shared_ptr<const Allocation>> allocations_;
    MemoryInUse in_use_;
};

}  // namespace opennpu::virtual_npu
