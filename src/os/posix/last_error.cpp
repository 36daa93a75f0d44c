#include "os/last_error.hpp"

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

}  // namespace opennpu
