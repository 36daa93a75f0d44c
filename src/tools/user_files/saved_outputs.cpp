#include "tools/user_files/saved_outputs.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "os/output_files.hpp"
#include "tools/user_files/npy.hpp"

namespace opennpu {

std::vector<std::filesystem::path> files_for_outputs(const std::filesystem::path& folder,
                                                     const std::vector<std::string>& names) {
    std::vector<std::filesystem::path> files;
    std::set<std::string> taken;
    for (const std::string& given : names) {
        std::string name = printable(shortened(given, 200));
        const auto is_unsafe = [](unsigned char byte) { return byte < 0x80 && std::isalnum(byte) == 0 && byte != '-'; };
        std::replace_if(name.begin(), name.end(), is_unsafe, '_');
        name = shortened(name, 200);
        while (!taken.insert(name).second) {
            name += fmt::format("_{}", files.size());
        }
        files.push_back(folder / (name + ".npy"));
    }
    return files;
}

void save_outputs(const std::vector<std::filesystem::path>& files, const ov::TensorVector& outputs) {
    OutputFiles together;
    for (std::size_t index = 0; index < files.size(); ++index) {
        std::error_code ignored;  // If the folder cannot be made, writing the file reports why.
        std::filesystem::create_directories(files[index].parent_path(), ignored);
        together.add(files[index], [&](std::ostream& out) { write_npy(out, outputs[index]); });
    }
    together.publish();
}

}  // namespace opennpu
