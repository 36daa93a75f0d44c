#pragma once

#include <map>

#include "os/child_process.hpp"
#include "virtual_npu/engine_process/engine_protocol.hpp"

namespace opennpu::virtual_npu {

/// The process that reads and computes models, as the driver sees it. All virtual machines of a host share one.
/// Once it has died, every call throws a `Refusal` for a lost device, with the cause. Thread-safe.
class RemoteEngine {
public:
    /// Returns this process's engine, and starts one if there is none or the last has died. Throws `Error` if it cannot
    /// be started.
    static std::shared_ptr<RemoteEngine> running();

    /// Public only for `std::make_shared`. Call `running` instead.
    RemoteEngine();

    /// Blocks until the engine answers. Throws `Error` with the engine's own words if it refuses.
    template <class Request>
    typename Request::Answer call(const Request& request, const FileDescriptor& attachment = {}) {
        const std::size_t kind = protocol::EngineRequest(std::in_place_type<Request>).index();
        return wire::unpack<typename Request::Answer>(exchange(kind, wire::pack(request), attachment));
    }

    /// Returns the range by which the engine knows bytes in a `SharedBuffer`, and has it map their block if that is
    /// new. Returns nothing for any other memory.
    std::optional<protocol::BlockRange> share(Bytes bytes);

    /// Ends the engine's threads that serve no call now, but for one. It has one for each call that has ever overlapped
    /// with others, and starts new ones as they are needed.
    void end_idle_threads();

private:
    std::string exchange(std::size_t kind, const std::string& body, const FileDescriptor& attachment);
    Channel idle_channel();
    std::string body_of(std::optional<Message> answer);
    [[noreturn]] void lose();

    const Birthplace birthplace_;
    ChildProcess process_;

    std::mutex channels_mutex_;
    std::vector<Channel> idle_channels_;

    std::mutex blocks_mutex_;
    std::map<std::weak_ptr<const SharedBlock>, std::uint64_t, std::owner_less<>> mapped_;
    std::uint64_t last_block_ = 0;
};

}  // namespace opennpu::virtual_npu
