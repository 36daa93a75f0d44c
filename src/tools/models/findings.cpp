#include "tools/models/findings.hpp"

#include <fstream>

#include "base/json.hpp"
#include "level_zero/declarations/virtual_npu.hpp"
#include "os/environment.hpp"
#include "os/file_system.hpp"
#include "os/own_process.hpp"

namespace opennpu::cli {

FindingsLog::FindingsLog(bool is_shared) {
    const auto named = is_shared ? environment(virtual_abi::kFindingsVariable) : std::nullopt;
    std::error_code ignored;
    const bool is_usable =
        named && !std::filesystem::is_other(*named, ignored) && AppendingFile(*named, /*creates=*/true);
    file_ = is_usable ? std::filesystem::path(*named) : file_in_memory("opennpu-findings", {});
    start_ = std::filesystem::file_size(file_);
    set_environment(virtual_abi::kFindingsVariable, file_);
}

Json FindingsLog::take() {
    Json findings = Json::array();
    std::ifstream stream(file_);
    stream.seekg(static_cast<std::streamoff>(start_));
    for (std::string line; std::getline(stream, line); start_ += line.size() + 1) {
        findings.push_back(Json::parse(line));
    }
    return findings;
}

bool is_failing(const Json& finding, bool were_outputs_compared) {
    return finding.value("fails", false) || (were_outputs_compared && finding["kind"] == "overflow");
}

}  // namespace opennpu::cli
