#include "tools/models/layer_view.hpp"

#include "intel_compiler/client/location.hpp"
#include "os/file_system.hpp"
#include "os/files.hpp"
#include "repair/repair.hpp"
#include "tools/accuracy/layer_errors.hpp"
#include "tools/models/offline_compiler.hpp"

namespace opennpu {
namespace {

constexpr const char* kModeParameters = "NPU_COMPILATION_MODE_PARAMS";

/// Makes a new, empty folder the working one, since Intel's compiler writes its trace there and nowhere else.
class TemporaryWorkingFolder {
public:
    TemporaryWorkingFolder() { std::filesystem::current_path(folder_); }
    ~TemporaryWorkingFolder() {
        std::error_code ignored;
        std::filesystem::current_path(before_, ignored);
        std::filesystem::remove_all(folder_, ignored);
    }
    TemporaryWorkingFolder(const TemporaryWorkingFolder&) = delete;
    TemporaryWorkingFolder& operator=(const TemporaryWorkingFolder&) = delete;

private:
    std::filesystem::path before_ = std::filesystem::current_path();
    std::filesystem::path folder_ = absolute_path(make_temporary_folder("opennpu-trace"));
};

std::string schedule_trace_of(const std::shared_ptr<ov::Model>& model, ConfigFile config, const std::string& platform,
                              const std::string& parameters) {
    std::erase_if(config.entries, [](const auto& entry) {
        return has_word("ENABLE_WEIGHTLESS NPU_COMPILER_TYPE NPU_ENABLE_STRIDES_FOR OPENNPU_VIRTUAL", entry.key);
    });
    OfflineCompiler compiler("", platform, config);
    compiler.compile(trivial_model(), "NPU", {});  // The compiler is found while relative paths still hold.
    const TemporaryWorkingFolder folder;
    compiler.compile(model, "NPU", {{kModeParameters, std::string(trim(parameters + " " + kScheduleTraceSetting))}});
    return std::string(as_text(map_file("compileTimeScheduleTrace.json", "The compiler's trace").bytes));
}

}  // namespace

std::vector<ov::TensorVector> samples_for_layers(const std::vector<std::filesystem::path>& samples,
                                                 const std::vector<ov::Output<const ov::Node>>& inputs,
                                                 const cli::PictureFlags& pictures) {
    constexpr std::size_t kMostSamples = 4;
    std::vector<ov::TensorVector> some;
    while (some.size() < std::min(samples.size(), kMostSamples)) {
        some.push_back(read_sample(samples[some.size()], inputs, pictures));
    }
    return some;
}

LayerView view_layers(const ov::Model& given, const std::vector<ov::TensorVector>& samples, const ConfigFile& config,
                      const std::string& platform) {
    const auto model = given.clone();
    repair::take_known_branches(*model);
    if (config.find("OPENNPU_REPAIR") == nullptr || config.turns_on("OPENNPU_REPAIR")) {
        repair::repair_model(*model, {.target = {kLastMeasuredCompiler, platform},
                                      .options = options_for_limits(config),
                                      .may_lower_tiles = true});
    }
    const ConfigFile::Entry* entry = config.find(kModeParameters);
    const std::string parameters = entry != nullptr ? entry->value : "";
    LayerView view{number_layers(*model), platform};
    measure_layers(*model, samples, {{kModeParameters, parameters}}, view.layers);
    if (find_intel_compilers().empty()) {
        view.times_unknown = "Intel's compiler is not installed. `opennpu compiler install` sets it up.";
        return view;
    }
    try {
        view.add_times(schedule_trace_of(model, config.without_cache(), platform, parameters));
    } catch (const Error& error) {
        view.times_unknown = error.reason();
        view.has_compiler_failed = true;
    }
    return view;
}

}  // namespace opennpu
