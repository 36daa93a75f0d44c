#include "os/forks.hpp"

#include <pthread.h>

#include <utility>

namespace opennpu {

struct ForkHandlers {
    static inline std::mutex mutex;
    static inline std::uint32_t count = 0;
    static inline ForkAction* actions = nullptr;

    static void in_child() {
        for (const ForkAction* each = std::exchange(actions, nullptr); each != nullptr; each = each->next_) {
            each->action_(each->subject_);
        }
        ++count;
        mutex.unlock();
    }

    // The priority installs the handlers before the constructors of a program's own globals, which may already use
    // OpenNPU.
    [[gnu::constructor(101)]] static void install() {
        pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, in_child);
    }
};

std::uint32_t fork_count() { return ForkHandlers::count; }

std::mutex& fork_mutex() { return ForkHandlers::mutex; }

Error Birthplace::inherited_error() {
    return Error("A compiled model cannot be used in a forked process.",
                 "it belongs to the parent, and so do its requests and states.",
                 "compile or import the model again in this process.");
}

ForkAction::ForkAction(Action action, const void* subject)
    : action_(action), subject_(subject), next_(std::exchange(ForkHandlers::actions, this)) {
    if (next_ != nullptr) {
        next_->previous_ = this;
    }
}

ForkAction::~ForkAction() {
    if (!birthplace_.is_inherited()) {
        ForkAction*& link_to_this = previous_ != nullptr ? previous_->next_ : ForkHandlers::actions;
        link_to_this = next_;
        if (next_ != nullptr) {
            next_->previous_ = previous_;
        }
    }
}

}  // namespace opennpu
