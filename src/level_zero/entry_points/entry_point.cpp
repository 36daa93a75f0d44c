#include "level_zero/entry_points/entry_point.hpp"

#include <pthread.h>

namespace opennpu {

std::string& last_error() {
    // Not a thread_local: that would be gone on the main thread by the time that a program's globals are destroyed.
    static const pthread_key_t key = [] {
        pthread_key_t created{};
        pthread_key_create(&created, [](void* text) { delete static_cast<std::string*>(text); });
        return created;
    }();
    auto* text = static_cast<std::string*>(pthread_getspecific(key));
    if (text == nullptr) {
        text = new std::string;
        pthread_setspecific(key, text);
    }
    return *text;
}

ze::Result record_current_exception() noexcept {
    try {
        try {
            throw;
        } catch (const Refusal& refusal) {
            last_error() = refusal.what();
            return refusal.code();
        } catch (const std::bad_alloc&) {
            last_error() = "The host is out of memory.";
            return ze::Result::OutOfHostMemory;
        } catch (const std::exception& error) {
            last_error() = message_of(error);
            // OpenVINO passes a failed allocation on as text.
            return last_error().ends_with("std::bad_alloc") ? ze::Result::OutOfHostMemory : ze::Result::InvalidArgument;
        }
    } catch (...) {
        return ze::Result::Unknown;
    }
}

}  // namespace opennpu
