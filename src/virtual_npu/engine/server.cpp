// From messages to the engine's answers.
#include <atomic>

#include "os/channel.hpp"
#include "virtual_npu/engine/engine.hpp"

namespace opennpu::engine {
namespace {

template <class Request, class... Attachment>
std::string reply_to(const Message& message, const Attachment&... attachment) {
    return wire::pack<typename Request::Answer>(
        of_this_process<Engine>().answer(wire::unpack<Request>(message.body), attachment...));
}

std::string dispatch(const Message& message) {
    using protocol::Kind;
    switch (static_cast<Kind>(message.kind)) {
        case Kind::Ping:
            return reply_to<protocol::Ping>(message);
        case Kind::Map:
            return reply_to<protocol::Map>(message, message.attachment);
        case Kind::ListTypes:
            return reply_to<protocol::ListTypes>(message);
        case Kind::ListOperations:
            return reply_to<protocol::ListOperations>(message);
        case Kind::Analyse:
            return reply_to<protocol::Analyse>(message);
        case Kind::Load:
            return reply_to<protocol::Load>(message);
        case Kind::Unload:
            return reply_to<protocol::Unload>(message);
        case Kind::Run:
            return reply_to<protocol::Run>(message);
    }
    throw Error("The engine and the virtual NPU are of different releases.", {}, "install OpenNPU again.");
}

}  // namespace
}  // namespace opennpu::engine

// Should a refusal itself fail, the process ends, which the driver reports as a lost device.
void opennpu::protocol::opennpu_serve_channel(int socket) noexcept {  // NOLINT(bugprone-exception-escape)
    // OpenVINO turns std::bad_alloc into an exception of its own, so a failed allocation is noted where it happens.
    static std::atomic<std::size_t> failed_allocations = 0;
    std::set_new_handler([] {
        ++failed_allocations;
        throw std::bad_alloc();
    });
    const Channel channel(FileDescriptor::adopt(socket));
    while (const auto message = channel.receive()) {
        const std::size_t failures_before = failed_allocations;
        try {
            channel.send(kDone, engine::dispatch(*message));
        } catch (const std::exception& error) {
            const bool lacks_memory = failed_allocations != failures_before;
            channel.send(
                kRefused,
                (lacks_memory ? Error::from_exception(std::bad_alloc()) : Error::from_exception(error)).to_text());
        }
    }
}
