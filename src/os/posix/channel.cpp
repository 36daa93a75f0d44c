#include "os/channel.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

#include "base/text.hpp"

namespace opennpu {
namespace {

struct MessageHead {
    std::uint32_t kind;
    std::uint32_t size;
};

/// One piece of a message, with room for one descriptor beside it. It points into itself, so do not copy it.
struct Packet {
    iovec piece;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr header{.msg_iov = &piece, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

}  // namespace

bool Channel::send(std::uint32_t kind, std::string_view body, const FileDescriptor& attachment) const {
    if (body.size() > kLargestBody) {
        throw Error("A message to another process was refused.",
                    fmt::format("it has {}, and the limit is {}.", human_size(body.size()), human_size(kLargestBody)),
                    "give the model fewer or shorter names.");
    }
    const MessageHead head{kind, static_cast<std::uint32_t>(body.size())};
    const std::string whole = std::string(reinterpret_cast<const char*>(&head), sizeof(head)).append(body);
    return send_bytes(whole.data(), whole.size(), attachment);
}

bool Channel::send_bytes(const void* data, std::size_t size, const FileDescriptor& attachment) const {
    for (std::size_t done = 0; done < size;) {
        Packet packet{{static_cast<char*>(const_cast<void*>(data)) + done, size - done}};
        if (attachment && done == 0) {
            cmsghdr* const rights = CMSG_FIRSTHDR(&packet.header);
            *rights = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
            const int number = attachment.number();
            std::memcpy(CMSG_DATA(rights), &number, sizeof(number));
        } else {
            packet.header.msg_controllen = 0;
        }
        const ssize_t sent = sendmsg(socket_.number(), &packet.header, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) {
            return false;
        }
        done += std::max<ssize_t>(sent, 0);
    }
    return true;
}

bool Channel::receive_bytes(void* destination, std::size_t size, FileDescriptor* attachment) const {
    for (std::size_t done = 0; done < size;) {
        Packet packet{{static_cast<char*>(destination) + done, size - done}};
        const ssize_t received = recvmsg(socket_.number(), &packet.header, MSG_CMSG_CLOEXEC);
        if (received < 0 && errno == EINTR) {
            continue;
        }
        if (received <= 0) {
            return false;
        }
        if (const cmsghdr* rights = CMSG_FIRSTHDR(&packet.header); rights != nullptr) {
            int number = -1;
            std::memcpy(&number, CMSG_DATA(rights), sizeof(number));
            FileDescriptor adopted = FileDescriptor::adopt(number);  // It closes here unless the caller wants it.
            if (attachment != nullptr) {
                *attachment = std::move(adopted);
            }
        }
        done += received;
    }
    return true;
}

std::optional<Message> Channel::receive() const {
    MessageHead head{};
    Message message;
    if (!receive_bytes(&head, sizeof(head), &message.attachment) || head.size > kLargestBody) {
        return std::nullopt;
    }
    message.kind = head.kind;
    message.body.resize(head.size);
    if (!receive_bytes(message.body.data(), head.size, &message.attachment)) {
        return std::nullopt;
    }
    return message;
}

bool Channel::is_readable() const {
    pollfd end{socket_.number(), POLLIN};
    return poll(&end, 1, 0) != 0;
}

void Channel::hang_up() const { shutdown(socket_.number(), SHUT_RDWR); }

}  // namespace opennpu
