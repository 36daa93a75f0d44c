#include "tools/models/findings.hpp"

#include <fstream>

#include "base/text.hpp"
#include "level_zero/declarations/virtual_npu.hpp"
#include "os/file_system.hpp"
#include "os/own_process.hpp"

namespace opennpu {

Findings::Findings() {
    const auto named = environment(virtual_abi::kFindingsVariable);
    file_ = named ? std::filesystem::path(*named) : file_in_memory("opennpu-findings", {});
    std::error_code ignored;
    start_ = std::filesystem::is_regular_file(file_, ignored) ? std::filesystem::file_size(file_) : 0;
    set_environment(virtual_abi::kFindingsVariable, file_);
}

Json Findings::so_far() const {
    Json all = Json::array();
    if (std::error_code ignored; std::filesystem::is_regular_file(file_, ignored)) {
        std::ifstream stream(file_);
        stream.seekg(static_cast<std::streamoff>(start_));
        for (std::string line; std::getline(stream, line);) {
            all.push_back(Json::parse(line));
        }
    }
    return all;
}

}  // namespace opennpu
