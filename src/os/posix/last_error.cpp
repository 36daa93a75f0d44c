#include "os/last_error.hpp"

#include <pthread.h>

#include <array>

namespace opennpu {

std::string& text_of_thread(ThreadText which) {
    using Texts = std::array<std::string, 2>;
    // A thread_local would not do: on the main thread it is destroyed before a program's globals, which may still call
    // us.
    static const pthread_key_t key = [] {
        pthread_key_t created{};
        pthread_key_create(&created, [](void* texts) { delete static_cast<Texts*>(texts); });
        return created;
    }();
    auto* texts = static_cast<Texts*>(pthread_getspecific(key));
    if (texts == nullptr) {
        texts = new Texts;
        pthread_setspecific(key, texts);
    }
    return texts->at(static_cast<std::size_t>(which));
}

}  // namespace opennpu
