// Reads a ZIP file, which is what NumPy's .npz is.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

namespace opennpu {

/// Each function throws `Error` with only the reason, for the caller to say which file it is of.
class ZipArchive {
public:
    static constexpr std::string_view kMagic = "PK";
    static constexpr std::uint64_t kMostMembers = std::uint64_t{1} << 17U;
    /// For the file and for each member. Beyond it Python writes sizes of 64 bits, which Debian 12's minizip misreads.
    static constexpr std::uint64_t kMostBytes = std::uint64_t{2} << 30U;

    explicit ZipArchive(const std::filesystem::path& path);

    struct Member {
        std::uint64_t number = 0;
        std::uint64_t place_in_directory = 0;
    };
    /// By name.
    const std::map<std::string, Member>& members() const { return members_; }
    /// Unpacks a member, and verifies its checksum. It allocates only as the bytes arrive.
    std::string read(const Member& member) const;

private:
    std::unique_ptr<void, int (*)(void*)> file_;
    std::map<std::string, Member> members_;
};

}  // namespace opennpu
