#pragma once

#include <vector>

namespace opennpu::virtual_npu {

/// Tells whoever started this process how many inferences have run here. Thread-safe.
class Tally {
public:
    Tally();
    ~Tally();
    Tally(const Tally&) = delete;
    Tally& operator=(const Tally&) = delete;

    void count_inference() const;

private:
    std::vector<int> files_;
};

}  // namespace opennpu::virtual_npu
