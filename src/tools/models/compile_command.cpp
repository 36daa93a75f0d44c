// `compile`: writes a blob for each target, or one bundle of them all.
#include <fmt/core.h>

#include "base/text.hpp"
#include "tools/models/compile_run.hpp"
#include "tools/terminal/terminal.hpp"
#include "tools/user_files/input_files.hpp"

namespace opennpu::cli {

ExitStatus compile(const CompileFlags& flags) {
    const ConfigFile config = ConfigFile::read(flags.config);
    auto targets = plan_targets(flags, flags.raw || config.turns_on("NPU_EXPORT_RAW_BLOB"),
                                flags.weightless || config.turns_on("ENABLE_WEIGHTLESS"), files_of_edits(flags.edits));
    OutputFiles files;
    std::jthread progress =
        show_progress(fmt::format("compiling {} {}", targets[0].output.string(), join(flags.platforms, ",")));
    compile_targets(flags, config, targets, files);
    progress = {};
    files.publish();
    report_targets(flags, targets);
    return Yes;
}

}  // namespace opennpu::cli
