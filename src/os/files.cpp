#include "os/files.hpp"

#include <fmt/format.h>
#include <utf8/checked.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/mapped_memory.hpp"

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

/// `raw` starts with a byte-order mark, which is converted too. Throws `utf8::exception` if the text is damaged.
std::string utf16_to_utf8(std::string_view raw) {
    if (raw.size() % 2 != 0) {
        throw utf8::not_enough_room();
    }
    std::vector<std::uint16_t> units = array_of<std::uint16_t>(as_bytes(raw));
    if (units[0] != 0xfeff) {
        std::ranges::transform(units, units.begin(), [](std::uint16_t unit) { return std::rotl(unit, 8); });
    }
    std::string text;
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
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

SharedBytes map_file(const fs::path& path, std::string_view kind) {
    const std::streamoff size = open_file(path, kind).seekg(0, std::ios::end).tellg();
    const MappedPages pages = map_to_read(path, 0, size);
    if (!pages && size != 0) {
        throw unreadable(path, kind, "it cannot be mapped into memory.", "copy it to a local disk.");
    }
    return {{pages.get(), static_cast<std::size_t>(size)}, pages};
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
    try {
        if (raw.starts_with("\xff\xfe") || raw.starts_with("\xfe\xff")) {
            raw = utf16_to_utf8(raw);
        }
    } catch (const utf8::exception&) {
        throw unreadable(path, kind, "it starts as UTF-16, but the rest is not.", "save it as UTF-8.");
    }
    while (utf8::starts_with_bom(raw.begin(), raw.end())) {
        raw.erase(0, sizeof(utf8::bom));
    }
    if (raw.find('\0') < 2) {
        throw unreadable(path, kind, "it starts with a zero byte, as UTF-32 and UTF-16 without a byte-order mark do.",
                         "save it as UTF-8.");
    }
    return raw;
}

bool is_present(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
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
    std::ranges::sort(found);
    return found;
}

}  // namespace opennpu
