#include "os/last_error.hpp"

#include <pthread.h>

namespace opennpu {

std::string& last_error() {
    // A thread_local would not do: on the main thread it is destroyed before a program's globals, which may still call
    // us.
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
