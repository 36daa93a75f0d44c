#include "os/fork_copies.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <limits>
#include <mutex>
#include <set>

namespace opennpu {
namespace {

struct ForkCopies {
    /// It is never destroyed, since tensors may be freed while the process exits.
    static ForkCopies& of_process() {
        // The handlers are registered after the driver is loaded, so in a child ours runs after the driver's own.
        static ForkCopies* const only = (pthread_atfork(before_fork, in_parent, in_child), new ForkCopies());
        return *only;
    }

    static void before_fork() {
        ForkCopies& self = of_process();
        self.mutex.lock();
        std::size_t total = 0;
        for (auto range = self.by_size.begin(); range != self.by_size.end() && range->first <= self.limit - total;
             ++range) {
            total += range->first;
        }
        void* const pages = mmap(nullptr, total, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        self.copies = pages != MAP_FAILED ? MutableBytes(static_cast<std::uint8_t*>(pages), total) : MutableBytes();
        self.for_each_copy(
            [](const std::uint8_t* original, MutableBytes copy) { std::copy_n(original, copy.size(), copy.data()); });
    }

    static void in_parent() {
        ForkCopies& self = of_process();
        munmap(self.copies.data(), self.copies.size());
        self.mutex.unlock();
    }

    static void in_child() {
        ForkCopies& self = of_process();
        self.for_each_copy([](const std::uint8_t* original, MutableBytes copy) {
            mremap(copy.data(), copy.size(), copy.size(), MREMAP_MAYMOVE | MREMAP_FIXED, original);
        });
        self.by_size.clear();
        self.mutex.unlock();
    }

    template <class Visit>
    void for_each_copy(Visit visit) const {
        MutableBytes rest = copies;
        for (auto range = by_size.begin(); !rest.empty(); rest = rest.subspan(range++->first)) {
            visit(range->second, rest.first(range->first));
        }
    }

    std::mutex mutex;
    std::set<std::pair<std::size_t, const std::uint8_t*>> by_size;
    std::size_t limit = std::numeric_limits<std::size_t>::max();
    /// During a fork, the copies of the first ranges in `by_size`, one after another.
    MutableBytes copies;
};

}  // namespace

void copy_at_forks(Bytes pages) {
    ForkCopies& all = ForkCopies::of_process();
    const std::scoped_lock lock(all.mutex);
    all.by_size.emplace(pages.size(), pages.data());
}

void forget_at_forks(Bytes pages) noexcept {
    ForkCopies& all = ForkCopies::of_process();
    const std::scoped_lock lock(all.mutex);
    all.by_size.erase({pages.size(), pages.data()});
}

void limit_fork_copies() {
    ForkCopies& all = ForkCopies::of_process();
    const std::scoped_lock lock(all.mutex);
    all.limit = std::size_t{256} << 20U;
}

}  // namespace opennpu
