#include "os/unfinished_file.hpp"

#include <fcntl.h>
#include <io.h>

#include <ext/stdio_filebuf.h>

#include "os/windows/win32.hpp"

namespace opennpu {
namespace {

void require_success(bool has_succeeded) {
    if (!has_succeeded) {
        throw std::system_error(static_cast<int>(GetLastError()), std::system_category());
    }
}

/// While this is set, the system deletes the file with its last handle, however the process ends.
bool set_deleted_on_close(int descriptor, bool is_deleted) {
    FILE_DISPOSITION_INFO disposition{static_cast<BOOLEAN>(is_deleted)};
    return SetFileInformationByHandle(LongToHandle(descriptor), FileDispositionInfo, &disposition,
                                      sizeof(disposition)) != 0;
}

}  // namespace

// A new file has the permissions of its folder.
UnfinishedFile::UnfinishedFile(std::filesystem::path target, std::filesystem::path hidden,
                               std::filesystem::perms /*mode*/)
    : target_(std::move(target)),
      hidden_(std::move(hidden)),
      descriptor_(
          HandleToLong(CreateFileW(hidden_.c_str(), GENERIC_WRITE | DELETE, 0, nullptr, CREATE_NEW, 0, nullptr))) {
    require_success(descriptor_ != -1);
    set_deleted_on_close(descriptor_, true);
}

UnfinishedFile::~UnfinishedFile() {
    if (descriptor_ != -1) {
        CloseHandle(LongToHandle(descriptor_));
    }
    DeleteFileW(hidden_.c_str());
}

// A file that is marked for deletion cannot be opened again, so the buffer gets a copy of the handle.
std::unique_ptr<std::streambuf> UnfinishedFile::open_to_write() const {
    HANDLE copy = nullptr;
    DuplicateHandle(GetCurrentProcess(), LongToHandle(descriptor_), GetCurrentProcess(), &copy, 0, FALSE,
                    DUPLICATE_SAME_ACCESS);
    const int number = _open_osfhandle(reinterpret_cast<std::intptr_t>(copy), _O_WRONLY);
    return number != -1 ? std::make_unique<__gnu_cxx::stdio_filebuf<char>>(number, std::ios::out | std::ios::binary)
                        : nullptr;
}

void UnfinishedFile::write_through_to_disk() const {
    require_success(FlushFileBuffers(LongToHandle(descriptor_)) != 0);
}

// ReplaceFile would keep the old file's permissions, but it takes two steps, and between them there is no file.
std::filesystem::path UnfinishedFile::readable_at() const { return hidden_; }

void UnfinishedFile::publish() {
    require_success(set_deleted_on_close(descriptor_, false));
    CloseHandle(LongToHandle(std::exchange(descriptor_, -1)));
    // A virus scanner or the indexer may hold either file open for a moment.
    for (int tries_left = 40;
         MoveFileExW(hidden_.c_str(), target_.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) == 0;
         --tries_left) {
        require_success(tries_left > 0 &&
                        (GetLastError() == ERROR_ACCESS_DENIED || GetLastError() == ERROR_SHARING_VIOLATION));
        Sleep(50);
    }
}

}  // namespace opennpu
