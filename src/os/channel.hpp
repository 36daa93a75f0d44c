#pragma once

#include <optional>
#include <string>

#include "os/file_descriptor.hpp"

namespace opennpu {

struct Message {
    std::uint32_t kind = 0;
    std::string body;
    /// Empty unless one was sent along.
    FileDescriptor attachment;
};

/// One end of a socket between two processes. Signals do not interrupt it, and it raises none.
/// One thread may send while another receives.
class Channel {
public:
    /// Bulk data goes through shared memory.
    static constexpr std::size_t kLargestBody = std::size_t{1} << 30U;

    explicit Channel(FileDescriptor socket) : socket_(std::move(socket)) {}

    /// False if the other end is gone. Throws `Error` for a body past the limit, and sends nothing then.
    bool send(std::uint32_t kind, std::string_view body, const FileDescriptor& attachment = {}) const;
    /// Nothing if the other end is gone.
    std::optional<Message> receive() const;

    /// For a protocol that has its own framing. False if the other end is gone.
    bool send_bytes(const void* data, std::size_t size, const FileDescriptor& attachment = {}) const;
    bool receive_bytes(void* destination, std::size_t size) const;

    /// Whether a receive would return at once, with data or because the other end is gone.
    bool is_readable() const;

    /// Both ends see it closed, also in threads that are waiting.
    void hang_up() const;
    const FileDescriptor& socket() const { return socket_; }

private:
    bool receive_into(void* destination, std::size_t size, FileDescriptor& attachment) const;

    FileDescriptor socket_;
};

}  // namespace opennpu
