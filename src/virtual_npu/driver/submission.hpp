#pragma once

#include <functional>

#include "virtual_npu/driver/command_list.hpp"

namespace opennpu::virtual_npu {

struct JobResult {
    ze::Result code = ze::Result::Success;
    /// The `Error::to_text` of a failure.
    std::string reason;
};

/// Checks the commands of one submit, and returns the job that runs them. It throws `Refusal` for a fault that a driver
/// can see at once, and has then touched none of the caller's memory. `context` must outlive the job.
///
/// The job holds the memory that it uses, since the caller may free that meanwhile. Call it once. It does not throw,
/// and it lets go of everything before it returns, so that whoever sees the fence may free a payload.
std::function<JobResult()> accept_submission(VirtualContext& context, std::uint64_t queue,
                                             std::span<ze::CommandListHandle* const> lists);

}  // namespace opennpu::virtual_npu
