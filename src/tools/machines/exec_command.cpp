// `exec`: runs an unmodified program. An audit library redirects the libraries that the program loads for its NPU.
#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compat/profile.hpp"
#include "formats/tally.hpp"
#include "level_zero/declarations/virtual_npu.hpp"
#include "os/file_system.hpp"
#include "os/files.hpp"
#include "os/own_process.hpp"
#include "os/progress.hpp"
#include "os/shared_library.hpp"
#include "tools/machines/local_machine.hpp"
#include "tools/terminal/commands.hpp"
#include "tools/terminal/terminal.hpp"

namespace opennpu::cli {
namespace {

void add_audit_library() {
    const std::string library = library_folder() / "libopennpu_redirect.so";
    open_file(library, "OpenNPU's library");
    if (library.find(':') != std::string::npos) {
        throw Error("`opennpu exec` cannot work from this folder.",
                    fmt::format("LD_AUDIT cannot hold the colon in {}.", quote(library)), "install OpenNPU elsewhere.");
    }
    const std::string others = environment("LD_AUDIT").value_or("");
    if (others.find(library) == std::string::npos) {
        set_environment("LD_AUDIT", others.empty() ? library : library + ":" + others);
    }
}

/// The program takes this process over, so signals and the exit status are simply its own.
int become(const std::vector<std::string>& words) {
    constexpr int kCannotRun = 126;
    constexpr int kNotFound = 127;
    const int cause = replace_process(words);
    print_note(fmt::format("{} cannot be run.\nDetail: {}.", quote(words[0]), system_message(cause)));
    return cause == ENOENT ? kNotFound : kCannotRun;
}

/// Counts the program's inferences. A clean exit proves nothing, since ONNX Runtime and PyTorch fall back to the CPU
/// in silence.
int run_and_require_npu(const std::vector<std::string>& words) {
    constexpr std::size_t kLongestTally = std::size_t{1} << 32U;
    const std::filesystem::path tally = file_in_memory(kTallyFileName, {});
    const auto others = environment(kTallyVariable);
    set_environment(kTallyVariable, tally.string() + (others ? "\n" + *others : ""));
    const int status = run_in_child([&] { return become(words); });
    if (status != 0) {
        return status;
    }
    const TallySum sum = TallySum::of(read_text_file(tally, "The tally", kLongestTally));
    if (!sum.refusals.empty()) {
        print_note(
            fmt::format("{} carried on without a model that the NPU refused.\nDetail: {}\nHint: it may have run "
                        "that model on the CPU.",
                        quote(words[0]), printable_lines(join(sum.refusals, "\n  "))));
        return No;
    }
    if (sum.inferences != 0) {
        return status;
    }
    print_note(
        fmt::format("{} ran no inference on the NPU.\nHint: it may have fallen back to the CPU. "
                    "OV_NPU_LOG_LEVEL=LOG_INFO shows whether it reached the plugin.",
                    quote(words[0])));
    return No;
}

}  // namespace

int exec(const ExecFlags& flags) {
    if (flags.command.empty()) {
        throw Error("There is no program to run.", {}, "try `opennpu exec --virtual lunar-lake -- python app.py`.");
    }
    std::string profile = flags.profile.value_or(profile_from_environment());
    if (flags.require_npu && profile.empty()) {
        throw Error("--require-npu needs a virtual NPU.", "only that counts its inferences.", "pass --virtual.");
    }
    std::string redirections = flags.plugin == PluginChoice::OpenNpu ? "plugin" : "";
    std::string pci_id;
    if (!profile.empty()) {
        const Profile machine = load_profile(profile);
        pci_id = std::to_string(machine.pci_id);
        if (flags.plugin == PluginChoice::Intel) {
            redirections = machine.has_plugin_compiler() ? "loader,compiler" : "loader";
        }
        profile = absolute_profile(profile);  // The program may change folder.
    }
    set_environment(virtual_abi::kProfileVariable, profile);
    set_environment("OPENNPU_REDIRECT", redirections);
    set_environment(kProgressVariable, environment(kProgressVariable).value_or("YES"));
    set_environment("OPENNPU_REDIRECT_PCI_ID", pci_id);
    add_audit_library();

    return flags.require_npu ? run_and_require_npu(flags.command) : become(flags.command);
}

}  // namespace opennpu::cli
