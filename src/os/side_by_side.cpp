#include "os/side_by_side.hpp"

#include <atomic>
#include <system_error>
#include <thread>
#include <vector>

namespace opennpu {

void side_by_side(std::size_t count, std::size_t width, const std::function<void(std::size_t)>& work) {
    std::vector<std::exception_ptr> failures(count);
    std::atomic<std::size_t> next = 0;
    const auto serve = [&] {
        for (std::size_t number = next++; number < count; number = next++) {
            try {
                work(number);
            } catch (...) {
                failures[number] = std::current_exception();
                next = count;
            }
        }
    };
    std::vector<std::jthread> helpers;
    try {
        while (helpers.size() + 1 < std::min(count, width)) {
            helpers.emplace_back(serve);
        }
    } catch (const std::system_error&) {  // The threads that have started, and this one, do all the work.
    }
    serve();
    helpers.clear();
    for (const std::exception_ptr& failure : failures) {
        if (failure) {
            std::rethrow_exception(failure);
        }
    }
}

}  // namespace opennpu
