#include "os/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/error.hpp"
#include "base/text.hpp"

namespace opennpu {
namespace fs = std::filesystem;
namespace {

Error unreadable(const fs::path& path, std::string_view kind, const std::string& why, const std::string& hint) {
    return Error(fmt::format("{} {} cannot be read.", kind, quote(path.string())), why, hint);
}

std::ifstream open_stream(const fs::path& path, std::string_view kind) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
        throw unreadable(path, kind, "it is a folder.", "name a file.");
    }
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        const int cause = errno;
        throw unreadable(path, kind, cause == ENOENT ? "there is no such file." : system_message(cause) + ".",
                         "check the path and its permissions.");
    }
    return file;
}

void append_utf8(std::string& text, char32_t code) {
    if (code < 0x80) {
        text += static_cast<char>(code);
        return;
    }
    const unsigned trailing = 1U + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
    text += static_cast<char>((0xff80U >> trailing) | (code >> (6 * trailing)));
    for (unsigned left = trailing; left-- > 0;) {
        text += static_cast<char>(0x80U | ((code >> (6 * left)) & 0x3fU));
    }
}

std::string utf16_to_utf8(std::string_view raw, bool big_endian) {
    const auto unit = [&](std::size_t at) -> char32_t {
        const unsigned first = static_cast<unsigned char>(raw[at]);
        const unsigned second = static_cast<unsigned char>(raw[at + 1]);
        return big_endian ? first << 8U | second : second << 8U | first;
    };
    std::string text;
    for (std::size_t at = 0; at + 1 < raw.size(); at += 2) {
        char32_t code = unit(at);
        if (code >= 0xd800 && code < 0xdc00 && at + 3 < raw.size()) {
            at += 2;
            code = 0x10000 + ((code - 0xd800) << 10U) + (unit(at) & 0x3ffU);
        }
        append_utf8(text, code);
    }
    return text;
}

}  // namespace

std::ifstream open_file(const fs::path& path, std::string_view kind) {
    std::error_code ignored;
    if (fs::is_other(path, ignored)) {
        throw unreadable(path, kind, "it is a pipe, a socket or a device.", "save it to a file first.");
    }
    return open_stream(path, kind);
}

std::string read_text_file(const fs::path& path, std::string_view kind, std::size_t limit) {
    std::ifstream file = open_stream(path, kind);
    std::string raw;
    std::array<char, 4096> chunk{};
    while (file.read(chunk.data(), chunk.size()) || file.gcount() > 0) {
        raw.append(chunk.data(), static_cast<std::size_t>(file.gcount()));
        if (raw.size() > limit) {
            throw unreadable(path, kind, fmt::format("it is larger than the limit of {}.", human_size(limit)),
                             "check that it is the right file.");
        }
    }
    if (file.bad()) {
        throw unreadable(path, kind, system_message(errno) + ".", "check the disk that holds it.");
    }
    // Our files start with an ASCII character, so a zero in the first two bytes means UTF-16 without a mark.
    const bool big_endian = raw.starts_with("\xfe\xff") || (raw.size() > 1 && raw[0] == '\0');
    if (big_endian || raw.starts_with("\xff\xfe") || (raw.size() > 1 && raw[1] == '\0')) {
        raw = utf16_to_utf8(raw, big_endian);
    }
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    while (raw.starts_with(kByteOrderMark)) {
        raw.erase(0, kByteOrderMark.size());
    }
    return raw;
}

std::vector<fs::path> entries_of(const fs::path& folder, std::string_view prefix) {
    std::vector<fs::path> found;
    std::error_code failure;
    for (fs::directory_iterator entry(folder, failure); !failure && entry != fs::directory_iterator();
         entry.increment(failure)) {
        if (entry->path().filename().string().starts_with(prefix)) {
            found.push_back(entry->path());
        }
    }
    std::sort(found.begin(), found.end());
    return found;
}

}  // namespace opennpu
