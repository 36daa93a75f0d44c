// The two kinds of times that `get_profiling_info` can give: of each layer, and of whole inferences.
#pragma once

#include <openvino/runtime/profiling_info.hpp>

#include "plugin/infer/executable.hpp"

namespace opennpu {

/// The time of each layer in the last run that was recorded with `query`. Throws `DriverError`.
std::vector<ov::ProfilingInfo> layer_times(const Executable& executable, ze::ProfilingQueryHandle* query);

/// Times the runs of one command list by the device's clock. For one thread at a time.
class InferenceMeter {
public:
    explicit InferenceMeter(Context& context);

    enum Moment { Start, End };
    /// Append `Start` before the inference's command, and `End` after it.
    void append_timestamp(ze::CommandListHandle* list, Moment which) const;
    /// Call it after each inference.
    void take_sample();
    /// Three entries, named AVG, MIN and MAX. Empty before the first sample.
    std::vector<ov::ProfilingInfo> read() const;

private:
    Context& context_;
    std::shared_ptr<std::uint8_t> timestamps_;
    std::uint64_t samples_ = 0;
    std::uint64_t total_ = 0;
    std::uint64_t shortest_ = ~std::uint64_t{0};
    std::uint64_t longest_ = 0;
};

}  // namespace opennpu
