#include "virtual/engine/engine_access.hpp"

#include <unistd.h>

#include <condition_variable>
#include <mutex>

#include "virtual/machine/entry_point.hpp"

namespace opennpu::virtual_npu {
namespace {

struct EngineUsers {
    std::mutex mutex;
    std::condition_variable left;
    std::size_t count = 0;
    bool exiting = false;
    pid_t process = getpid();
};

EngineUsers& engine_users() {
    static auto* const users = new EngineUsers;
    return *users;
}

void drain_engine() {
    EngineUsers& users = engine_users();
    if (users.process == getpid()) {  // A forked child has the count, but not the threads.
        std::unique_lock lock(users.mutex);
        users.exiting = true;
        users.left.wait(lock, [&] { return users.count == 0; });
    }
}

/// The main thread's own objects are destroyed before every static, whenever that static was made.
void drain_when_main_thread_ends() {
    struct Drain {
        ~Drain() { drain_engine(); }
    };
    thread_local const bool is_main_thread = gettid() == getpid();
    if (is_main_thread) {
        [[maybe_unused]] thread_local const Drain drain;
    }
}

}  // namespace

EngineAccess::EngineAccess() {
    EngineUsers& users = engine_users();
    const std::scoped_lock lock(users.mutex);
    if (users.exiting) {
        throw Refusal(ze::Result::DeviceLost, "The process is exiting.");
    }
    drain_when_main_thread_ends();
    static auto* const core = new ov::Core;  // Never destroyed, so that it never unloads the CPU plugin.
    core_ = core;
    ++users.count;
}

EngineAccess::~EngineAccess() {
    EngineUsers& users = engine_users();
    const std::scoped_lock lock(users.mutex);
    if (--users.count == 0 && users.exiting) {
        users.left.notify_all();
    }
}

std::shared_ptr<ov::Model> EngineAccess::read(const ModelParts& parts, const std::shared_ptr<const void>& owner) const {
    ov::Tensor weights;
    if (!parts.weights.empty()) {
        // OpenVINO asks for a writable pointer, but only reads.
        const ov::Tensor view(ov::element::u8, {parts.weights.size()}, const_cast<std::uint8_t*>(parts.weights.data()));
        weights = ov::Tensor(view, std::const_pointer_cast<void>(owner));
    }
    return core_->read_model(std::string(as_text(parts.xml)), weights);
}

ov::CompiledModel EngineAccess::compile(const std::shared_ptr<ov::Model>& model, const ov::AnyMap& options) const {
    ov::CompiledModel compiled = core_->compile_model(model, "CPU", options);
    // For a process that another thread ends. Registered now, it runs before the CPU plugin's statics go.
    [[maybe_unused]] static const int registered = std::atexit(drain_engine);
    return compiled;
}

}  // namespace opennpu::virtual_npu
