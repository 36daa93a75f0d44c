// The child process of tools/blobs/portable_trial.hpp, which has the form of its answer.
#include <iostream>

#include "base/json.hpp"
#include "os/file_system.hpp"
#include "tools/blobs/blob_file.hpp"
#include "tools/models/core_setup.hpp"
#include "tools/models/dispatch.hpp"

namespace opennpu::cli {

Status portable_trial(const PortableTrialFlags& flags) {
    ov::Core core =
        make_core(PluginChoice::OpenNpu, file_in_memory("opennpu-profile", as_bytes(flags.profile_text)).string());
    BlobFile file(flags.bundle);
    Json answer = Json::object();
    try {
        core.import_model(file.stream_at_blob(), "NPU",
                          {{"OPENNPU_PORTABLE_ONLY", true}, {"NPU_DEFER_WEIGHTS_LOAD", true}});
    } catch (const ov::Exception& error) {
        const Error refusal = Error::from_exception(error);
        answer = {{"refusal", refusal.detail().empty() ? refusal.summary() : refusal.detail()},
                  {"hint", refusal.hint()}};
    }
    std::cout << '\n' << answer.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) << '\n';
    return Yes;
}

}  // namespace opennpu::cli
