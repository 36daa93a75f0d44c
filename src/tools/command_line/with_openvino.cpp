#include "openvino/releases/family_library.hpp"
#include "openvino/releases/installation.hpp"
#include "tools/terminal/commands.hpp"

namespace opennpu::cli {

int run_with_openvino(const char* command, const std::string& packed_flags) {
    return open_with_openvino("commands", require_openvino())
        .require<decltype(opennpu_run_command)>("opennpu_run_command")(command, packed_flags.data(),
                                                                       packed_flags.size());
}

}  // namespace opennpu::cli
