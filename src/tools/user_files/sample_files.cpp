#include "tools/user_files/sample_files.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/files.hpp"

namespace opennpu {

std::vector<std::filesystem::path> samples_in(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> files = entries_of(folder, "");
    std::erase_if(files, [](const std::filesystem::path& file) {
        return file.filename().string().starts_with('.') ||
               !has_word(".npz .npy .png .jpg .jpeg", to_lower(file.extension().string()));
    });
    if (files.empty()) {
        throw Error(
            fmt::format("There are no samples in {}.", quote(folder.string())),
            is_present(folder) ? "it is not a folder with .npz, .npy, PNG or JPEG files." : "it does not exist.",
            "save an .npz for each sample there, with an array for each input.");
    }
    return files;
}

std::filesystem::path expected_file_of(const std::filesystem::path& sample, const std::filesystem::path& folder) {
    for (const char* extension : {".npz", ".npy"}) {
        if (auto file = folder / sample.filename().replace_extension(extension); is_present(file)) {
            return file;
        }
    }
    throw Error(fmt::format("The sample {} has no expected result.", quote(sample.filename().string())),
                fmt::format("there is no {}.", quote((folder / sample.filename().replace_extension(".npz")).string())),
                "save an .npz of that name, with an array for each output.");
}

}  // namespace opennpu
