// The hidden command that `check` runs as a child process. See tools/blobs/portable_trial.hpp.
#include "os/file_system.hpp"
#include "tools/blobs/blob_file.hpp"
#include "tools/models/core_setup.hpp"
#include "tools/terminal/commands.hpp"
#include "tools/terminal/terminal.hpp"

namespace opennpu::cli {

ExitStatus portable_trial(const PortableTrialFlags& flags) {
    ov::Core core =
        make_core(PluginChoice::OpenNpu, file_in_memory("opennpu-profile", as_bytes(flags.profile_text)).string());
    BlobFile file(flags.bundle);
    try {
        if (is_bundle(file.bytes())) {
            ov::AnyMap properties{
                {"OPENNPU_PORTABLE_ONLY", true}, {"NPU_DEFER_WEIGHTS_LOAD", true}, {"OPENNPU_SHAPE", flags.shape}};
            if (!flags.repairs) {
                properties.insert({{"OPENNPU_REPAIR", false}, {"OPENNPU_SPLIT", false}});
            }
            core.import_model(file.stream_at_blob(), "NPU", properties);
        } else {
            // ONNX Runtime's packages carry no compiler library, so the driver's compiler is the one that they reach.
            // They bring Intel's plugin too, which repairs nothing.
            core.compile_model(
                flags.bundle.string(), "NPU",
                {{"NPU_COMPILER_TYPE", "DRIVER"}, {"OPENNPU_REPAIR", false}, {"NPU_DEFER_WEIGHTS_LOAD", true}});
        }
        print_line(trial_answer(std::nullopt));
    } catch (const ov::Exception& error) {
        const Error refusal = Error::from_exception(error);
        // The compiler has given no verdict, so the model is not judged.
        if (refusal.kind() == ErrorKind::TimedOut || refusal.kind() == ErrorKind::Killed) {
            throw;
        }
        print_line(trial_answer(refusal));
    }
    return Yes;
}

}  // namespace opennpu::cli
