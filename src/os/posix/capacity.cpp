// A container sees the whole machine's cores and memory in /proc, and its own limits only in its control group.
#include <sched.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>

#include "os/side_by_side.hpp"

namespace opennpu {
namespace {

/// The number behind the word `key` in a file. An empty key stands for the start of the file. Nothing if there is no
/// number, as where a control group's limit is "max".
std::optional<std::uint64_t> number_in(const char* file, std::string_view key = {}) {
    std::ifstream stream(file);
    for (std::string word; !key.empty() && stream >> word && word != key;) {
    }
    std::uint64_t number = 0;
    return stream >> number ? std::optional(number) : std::nullopt;
}

}  // namespace

std::size_t usable_cores() {
    cpu_set_t allowed{};
    std::size_t cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    std::size_t quota = 0;
    std::size_t period = 0;
    if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period != 0) {
        cores = std::min(cores, (quota + period - 1) / period);
    }
    return std::max<std::size_t>(cores, 1);
}

std::uint64_t usable_memory() {
    const std::uint64_t of_machine = number_in("/proc/meminfo", "MemAvailable:").value_or(0) << 10U;
    const auto limit = number_in("/sys/fs/cgroup/memory.max").value_or(std::numeric_limits<std::uint64_t>::max());
    return std::min(of_machine, limit - std::min(limit, number_in("/sys/fs/cgroup/memory.stat", "anon").value_or(0)));
}

}  // namespace opennpu
