#include "virtual_npu/driver/memory_in_use.hpp"

#include "os/forks.hpp"

namespace opennpu::virtual_npu {

struct MemoryInUse::Registry {
    bool overlaps(Bytes range) const {
        // No range that starts further back than the longest can reach this one.
        for (auto each = std::make_reverse_iterator(ranges.lower_bound(std::to_address(range.end())));
             each != ranges.rend() && each->first + longest > range.data(); ++each) {
            if (each->first + each->second > range.data()) {
                return true;
            }
        }
        return false;
    }

    std::mutex mutex;
    Ranges ranges;
    std::size_t longest = 0;
};

bool MemoryInUse::add(Bytes range) {
    auto& registry = of_this_process<Registry>();
    const std::scoped_lock lock(registry.mutex);
    const bool was_free = !registry.overlaps(range);
    own_.push_back(registry.ranges.emplace(range.data(), range.size()));
    registry.longest = std::max(registry.longest, range.size());
    return was_free;
}

void MemoryInUse::release() {
    auto& registry = of_this_process<Registry>();
    const std::scoped_lock lock(registry.mutex);
    for (const auto& range : own_) {
        registry.ranges.erase(range);
    }
    own_.clear();
    registry.longest = registry.ranges.empty() ? 0 : registry.longest;
}

}  // namespace opennpu::virtual_npu
