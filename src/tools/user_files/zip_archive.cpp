#include "tools/user_files/zip_archive.hpp"

#include <fmt/core.h>
#include <minizip/unzip.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace opennpu {
namespace {

void require_sound_archive(bool is_sound) {
    if (!is_sound) {
        throw Error("it is a ZIP file that is damaged, cut short or encrypted.");
    }
}

void require_few_bytes(std::uint64_t size) {
    if (size >= ZipArchive::kMostBytes) {
        throw Error(fmt::format("it holds {} or more, which is the limit.", human_size(ZipArchive::kMostBytes)), {},
                    "save each array as an .npy.");
    }
}

}  // namespace

ZipArchive::ZipArchive(const std::filesystem::path& path) : file_(unzOpen64(path.c_str()), unzClose) {
    require_few_bytes(std::filesystem::file_size(path));
    unz_global_info64 whole{};
    require_sound_archive(file_ && unzGetGlobalInfo64(file_.get(), &whole) == UNZ_OK);
    if (whole.number_entry > kMostMembers) {
        throw Error(fmt::format("it has {} members, and the limit is {}.", whole.number_entry, kMostMembers));
    }
    std::string name(std::size_t{1} << 16U, '\0');  // The format has 16 bits for a name's length.
    for (std::uint64_t index = 0; index < whole.number_entry; ++index) {
        unz_file_info64 info{};
        unz64_file_pos place{};
        require_sound_archive(
            (index == 0 || unzGoToNextFile(file_.get()) == UNZ_OK) &&
            unzGetCurrentFileInfo64(file_.get(), &info, name.data(), name.size(), nullptr, 0, nullptr, 0) == UNZ_OK &&
            unzGetFilePos64(file_.get(), &place) == UNZ_OK);
        members_[name.substr(0, info.size_filename)] = {place.num_of_file, place.pos_in_zip_directory};
    }
}

std::string ZipArchive::read(const Member& member) const {
    const unz64_file_pos place{member.place_in_directory, member.number};
    unz_file_info64 info{};
    require_sound_archive(unzGoToFilePos64(file_.get(), &place) == UNZ_OK &&
                          unzGetCurrentFileInfo64(file_.get(), &info, nullptr, 0, nullptr, 0, nullptr, 0) == UNZ_OK);
    require_few_bytes(info.uncompressed_size);
    require_sound_archive(unzOpenCurrentFile(file_.get()) == UNZ_OK);
    constexpr unsigned kPiece = 1U << 16U;
    std::string bytes;
    std::string piece(kPiece, '\0');
    int count = 0;
    while ((count = unzReadCurrentFile(file_.get(), piece.data(), kPiece)) > 0) {
        bytes.append(piece, 0, count);
    }
    require_sound_archive(count == 0 && bytes.size() == info.uncompressed_size &&
                          unzCloseCurrentFile(file_.get()) == UNZ_OK);
    return bytes;
}

}  // namespace opennpu
