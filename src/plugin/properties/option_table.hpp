// The table of options, and `Key`, which names a row of it. Keys, defaults and listing follow Intel's plugin of
// OpenVINO 2026.5, and tests/python/plugin/properties/test_differential.py compares the two.
//
// To add an option, add a row and run `make generate`: see docs/adding-a-property.md.
#pragma once

#include <thread>

#include "compat/platforms.hpp"
#include "plugin/properties/config.hpp"

namespace opennpu {

inline constexpr Version kAnyCompiler{};

inline constexpr DeviceCondition kHasQueueExtension{
    "a driver with the command queue extension",
    [](const DeviceTraits* device) { return device != nullptr && bool(device->queue_extension); }};

inline bool is_minus_one_or_more(const ov::Any& value) { return value.as<std::int64_t>() >= -1; }

// clang-format off
inline constexpr Option kOptions[]{  // NOLINT(modernize-avoid-c-arrays): the rows give its length.
    // Known to the plugin, and sent to a compiler that accepts them.
    {.key = "LOG_LEVEL",
     .summary = "How much the plugin writes to standard error.",
     .type = &kTypeOf<ov::log::Level>, .default_text = "LOG_ERROR",
     .mode = Mode::Both, .legacy_compiler = kAnyCompiler, .changes_blob = false, .on_model = OnModel::Always,
     .environment = "OV_NPU_LOG_LEVEL"},
    {.key = "NPU_MAX_TILES",
     .summary = "The tiles that the target has. The default is the device's.",
     .type = &kTypeOf<std::int64_t>,
     .computed_default = [](const DeviceTraits* device) {
         return device != nullptr ? ov::Any(std::int64_t{device->tiles}) : ov::Any();
     },
     .mode = Mode::Both, .legacy_compiler = Version{5, 3}, .access = Access::ReadOnly,
     .validate = [](const ov::Any& value) { return value.as<std::int64_t>() > 0 && value.as<std::int64_t>() < 256; },
     .valid_values = "1 to 255"},
    {.key = "NPU_STEPPING",
     .summary = "The target's revision. The default is the device's, or -1.",
     .type = &kTypeOf<std::int64_t>,
     .computed_default = [](const DeviceTraits* device) {
         return ov::Any(device != nullptr ? std::int64_t{device->stepping} : std::int64_t{-1});
     },
     .mode = Mode::Both, .legacy_compiler = Version{5, 3}, .is_public = false,
     .validate = is_minus_one_or_more, .valid_values = "a whole number from -1"},
    {.key = "NPU_TURBO",
     .summary = "Asks for the highest clock, at a cost in power.",
     .type = &kTypeOf<bool>, .default_text = "NO",
     .mode = Mode::Both, .legacy_compiler = Version{7, 21}, .needs = kHasQueueExtension, .on_model = OnModel::IfSet},
    {.key = "PERF_COUNT",
     .summary = "Measures each inference. Layer times need it at compile time.",
     .type = &kTypeOf<bool>, .default_text = "NO",
     .mode = Mode::Both, .legacy_compiler = kAnyCompiler, .on_model = OnModel::IfSet},
    {.key = "PERFORMANCE_HINT",
     .summary = "Compiles for the speed of one request or of many.",
     .type = &kTypeOf<ov::hint::PerformanceMode>, .default_text = "LATENCY",
     .mode = Mode::Both, .legacy_compiler = kAnyCompiler, .on_model = OnModel::Always},

    // Sent to the compiler.
    {.key = "CACHE_MODE",
     .summary = "With CACHE_DIR, optimize_size makes weightless entries.",
     .type = &kTypeOf<ov::CacheMode>, .default_text = "optimize_speed",
     .mode = Mode::CompileTime, .on_model = OnModel::IfSet},
    {.key = "COMPILATION_NUM_THREADS",
     .summary = "Threads that the compiler may use. The default is the number of hardware threads.",
     .type = &kTypeOf<std::int32_t>,
     .computed_default = [](const DeviceTraits*) {
         static const auto threads = std::max(1, static_cast<std::int32_t>(std::thread::hardware_concurrency()));
         return ov::Any(threads);
     },
     .mode = Mode::CompileTime, .legacy_compiler = kAnyCompiler, .changes_blob = false, .on_model = OnModel::IfSet,
     .validate = [](const ov::Any& value) { return value.as<std::int32_t>() > 0; },
     .valid_values = "a whole number from 1"},
    {.key = "ENABLE_WEIGHTLESS",
     .summary = "Leaves the weights out of the blob. With CACHE_DIR, CACHE_MODE decides instead.",
     .type = &kTypeOf<bool>, .default_text = "NO",
     .mode = Mode::CompileTime, .is_public = false, .on_model = OnModel::IfSet},
    {.key = "EXECUTION_MODE_HINT",
     .summary = "Lets the compiler trade accuracy for speed, or not.",
     .type = &kTypeOf<ov::hint::ExecutionMode>, .default_text = "PERFORMANCE",
     .mode = Mode::CompileTime, .legacy_compiler = Version{5, 6}, .on_model = OnModel::ListedIfSet},
    {.key = "INFERENCE_PRECISION_HINT",
     .summary = "The precision that an NPU computes in.",
     .type = &kTypeOf<ov::element::Type>, .default_text = "f16",
     .mode = Mode::CompileTime, .legacy_compiler = Version{5, 4}, .on_model = OnModel::ListedIfSet},
    {.key = "NPU_BACKEND_COMPILATION_PARAMS",
     .summary = "Settings of the compiler's back end.",
     .type = &kTypeOf<std::string>, .default_text = "",
     .mode = Mode::CompileTime, .legacy_compiler = kAnyCompiler, .is_public = false, .on_model = OnModel::IfSet},
    {.key = "NPU_BATCH_COMPILER_MODE_SETTINGS",
     .summary = "Settings for a batch that the compiler handles.",
     .type = &kTypeOf<std::string>, .default_text = "",
     .mode = Mode::CompileTime, .legacy_compiler = Version{7, 4}, .is_public = false, .on_model = OnModel::IfSet},
    {.key = "NPU_BATCH_MODE",
     .summary = "Who handles a batch. AUTO picks the plugin where the items are plainly independent.",
     .type = &kTypeOf<ov::intel_npu::BatchMode>, .default_text = "AUTO",
     .mode = Mode::CompileTime, .legacy_compiler = Version{5, 5}, .is_public = false,
     .on_model = OnModel::Always, .is_listed_on_model = false},
    {.key = "NPU_COMPILATION_MODE",
     .summary = "The compiler's pipeline.",
     .type = &kTypeOf<std::string>, .default_text = "",
     .mode = Mode::CompileTime, .legacy_compiler = kAnyCompiler, .is_public = false, .on_model = OnModel::IfSet,
     .validate = [](const ov::Any& value) { return !value.as<std::string>().starts_with("HostCompile"); },
     .valid_values = "any pipeline but HostCompile, whose host-executed blobs OpenNPU cannot run"},
    {.key = "NPU_COMPILATION_MODE_PARAMS",
     .summary = "Settings of the compiler's pipeline, such as optimization-level=2, with spaces between them.",
     .type = &kTypeOf<std::string>, .default_text = "",
     .mode = Mode::CompileTime, .legacy_compiler = kAnyCompiler, .on_model = OnModel::IfSet},
    {.key = "NPU_COMPILER_DYNAMIC_QUANTIZATION",
     .summary = "Lets the compiler quantize activations as the model runs.",
     .type = &kTypeOf<bool>, .default_text = "NO",
     .mode = Mode::CompileTime, .legacy_compiler = Version{7, 1}, .on_model = OnModel::IfSet},
    {.key = "NPU_DMA_ENGINES",
     .summary = "DMA engines to compile for. -1 lets the compiler choose.",
     .type = &kTypeOf<std::int64_t>, .default_text = "-1",
     .mode = Mode::CompileTime, .legacy_compiler = kAnyCompiler, .is_public = false, .on_model = OnModel::IfSet,
     .validate = is_minus_one_or_more, .valid_values = "a whole number from -1"},
    {.key = "NPU_DYNAMIC_SHAPE_TO_STATIC",
     .summary = "Has the compiler treat bounded shapes as their bounds.",
     .type = &kTypeOf<bool>, .default_text = "NO",
     .mode = Mode::CompileTime, .legacy_compiler = kAnyCompiler, .is_public = false,
     .on_model = OnModel::IfSet, .is_listed_on_model = false},
    {.key = "NPU_ENABLE_STRIDES_FOR",
     .summary = "Ports to compile for strided tensors. It has no effect on an inference, which copies them.",
     .type = &kTypeOf<std::string>, .default_text = "",
     .mode = Mode::CompileTime,
     .needs = {"graph extension 1.16, if there is a driver",
               [](const DeviceTraits* device) { return device == nullptr || device->graph_extension >= Version{1, 16}; }},
     .on_model = OnModel::IfSet},
    {.key = "NPU_MODEL_SERIALIZER_VERSION",
     .summary = "How the model reaches the compiler. AUTO passes the weights by address to a compiler that takes that.",
     .type = &kTypeOf<ov::intel_npu::ModelSerializerVersion>, .default_text = "AUTO",
     .mode = Mode::CompileTime, .changes_blob = false, .is_public = false},
    {.key = "NPU_PLATFORM",
     .summary = "The platform to compile for.",
     .type = &kTypeOf<std::string>, .default_text = "AUTO_DETECT",
     .mode = Mode::CompileTime, .legacy_compiler = kAnyCompiler, .on_model = OnModel::IfSet,
     .validate = [](const ov::Any& value) {
         const std::string name = platform_named(value.as<std::string>());
         return name.empty() || name == kAutoDetect || (name.size() == 4 && parse_integer<unsigned>(name));
     },
     .valid_values = "AUTO_DETECT, or an architecture such as 3720, 4000, 5010 or 5020, with or without NPU in front"},
    {.key = "NPU_QDQ_OPTIMIZATION",
     .summary = "Lets the compiler optimize quantize and dequantize pairs.",
     .type = &kTypeOf<bool>, .default_text = "NO",
     .mode = Mode::CompileTime, .legacy_compiler = Version{7, 20}, .on_model = OnModel::IfSet},
    {.key = "NPU_QDQ_OPTIMIZATION_AGGRESSIVE",
     .summary = "The same, at some cost in accuracy.",
     .type = &kTypeOf<bool>, .default_text = "NO",
     .mode = Mode::CompileTime, .on_model = OnModel::IfSet},
    {.key = "NPU_SEPARATE_WEIGHTS_VERSION",
     .summary = "The method of a weightless compile. Unless it is set, the compiler in the plugin uses ONE_SHOT.",
     .type = &kTypeOf<ov::intel_npu::WSVersion>, .default_text = "ITERATIVE",
     .mode = Mode::CompileTime, .is_public = false, .on_model = OnModel::IfSet},
    {.key = "NPU_TILES",
     .summary = "Tiles to compile for. The blob then runs on devices with that many or more.",
     .type = &kTypeOf<std::int64_t>, .default_text = "-1",
     .mode = Mode::CompileTime, .legacy_compiler = Version{5, 4}, .on_model = OnModel::IfSet,
     .validate = [](const ov::Any& value) {
         const auto tiles = value.as<std::int64_t>();
         return tiles == -1 || (tiles > 0 && tiles < 256);
     },
     .valid_values = "1 up to the target's tiles, or -1 to let the compiler choose"},

    // Used by the plugin alone.
    {.key = "CACHE_DIR",
     .summary = "The folder of OpenVINO's model cache. With one, the driver's own cache is bypassed.",
     .type = &kTypeOf<std::string>, .default_text = "", .on_model = OnModel::IfSet},
    {.key = "CACHE_ENCRYPTION_CALLBACKS",
     .summary = "Functions that encrypt a payload on export and decrypt it on import.",
     .type = &kTypeOf<ov::EncryptionCallbacks>, .access = Access::WriteOnly, .on_model = OnModel::Settable},
    {.key = "COMPILED_BLOB",
     .summary = "A blob to import in place of compiling, or in place of an empty stream.",
     .type = &kTypeOf<ov::Tensor>, .computed_default = [](const DeviceTraits*) { return ov::Any(ov::Tensor()); },
     .is_public = false, .discarded = true},
    {.key = "DEVICE_ID",
     .summary = "0, or an architecture. Another architecture than the device's is compiled for, but cannot run.",
     .type = &kTypeOf<std::string>, .default_text = "0"},
    {.key = "ENABLE_CPU_PINNING",
     .summary = "It has no effect.",
     .type = &kTypeOf<bool>, .default_text = "NO", .is_public = false,
     .on_model = OnModel::Always, .is_listed_on_model = false},
    {.key = "LOADED_FROM_CACHE",
     .summary = "Whether the compiled model came from OpenVINO's cache.",
     .type = &kTypeOf<bool>, .default_text = "NO", .access = Access::PerCall, .on_model = OnModel::Always},
    {.key = "MODEL_PRIORITY",
     .summary = "The priority of the model's queue.",
     .type = &kTypeOf<ov::hint::Priority>, .default_text = "MEDIUM", .on_model = OnModel::Settable},
    {.key = "MODEL_PTR",
     .summary = "Passed to an import, the model that a weightless blob takes its weights from. It wins over WEIGHTS_PATH.",
     .type = &kTypeOf<std::shared_ptr<const ov::Model>>,
     .computed_default = [](const DeviceTraits*) { return ov::Any(std::shared_ptr<const ov::Model>()); },
     .access = Access::WriteOnly, .on_model = OnModel::Always, .discarded = true},
    {.key = "NPU_ALLOW_BYTECODE",
     .summary = "It has no effect: OpenNPU imports no host-executed blob either way.",
     .type = &kTypeOf<bool>, .default_text = "YES", .is_public = false},
    {.key = "NPU_BYPASS_UMD_CACHING",
     .summary = "Keeps the driver from using its own cache of compiled models.",
     .type = &kTypeOf<bool>, .default_text = "NO", .on_model = OnModel::IfSet},
    {.key = "NPU_COMPILE_LOG_LEVEL",
     .summary = "The LOG_LEVEL that the compiler is given.",
     .type = &kTypeOf<ov::log::Level>,
     .getter = [](const Config& config, const DeviceTraits* device) {
         const Setting* own = config.find(*config.desc().find("NPU_COMPILE_LOG_LEVEL"));
         return own != nullptr ? own->value : config.value(*config.desc().find("LOG_LEVEL"), device);
     },
     .default_description = "as LOG_LEVEL", .is_public = false, .on_model = OnModel::IfSetForCompile,
     .environment = "OV_NPU_COMPILE_LOG_LEVEL"},
    {.key = "NPU_COMPILER_TYPE",
     .summary = "Which compiler to use. PREFER_PLUGIN takes the driver's for a device that is 3720 or unknown.",
     .type = &kTypeOf<ov::intel_npu::CompilerType>, .default_text = "PREFER_PLUGIN", .on_model = OnModel::IfSetForCompile},
    {.key = "NPU_COMPILER_VERSION",
     .summary = "Passed to a compile or an import, it has no effect.",
     .type = &kTypeOf<std::uint32_t>, .access = Access::PerCall, .discarded = true},
    {.key = "NPU_CREATE_EXECUTOR",
     .summary = "0 acts as NPU_DEFER_WEIGHTS_LOAD.",
     .type = &kTypeOf<std::int64_t>, .default_text = "1", .is_public = false},
    {.key = "NPU_DEFER_WEIGHTS_LOAD",
     .summary = "Loads the weights and makes the queue only when the first request is created.",
     .type = &kTypeOf<bool>, .default_text = "NO", .on_model = OnModel::IfSet},
    {.key = "NPU_DISABLE_IDLE_MEMORY_PRUNING",
     .summary = "Keeps the driver from freeing memory while idle. Passed to a call, it holds while that model lives.",
     .type = &kTypeOf<bool>, .default_text = "NO",
     .needs = {"a driver with the context extension",
               [](const DeviceTraits* device) { return device != nullptr && bool(device->context_extension); }}},
    {.key = "NPU_DISABLE_VERSION_CHECK",
     .summary = "Acts as NPU_IMPORT_RAW_BLOB.",
     .type = &kTypeOf<bool>, .default_text = "NO", .is_public = false, .on_model = OnModel::IfSet},
    {.key = "NPU_EXPORT_RAW_BLOB",
     .summary = "Exports the payload alone, with no metadata and no checksum.",
     .type = &kTypeOf<bool>, .default_text = "NO", .is_public = false, .on_model = OnModel::IfSet},
    {.key = "NPU_IMPORT_RAW_BLOB",
     .summary = "Hands the whole input to the driver as a payload.",
     .type = &kTypeOf<bool>, .default_text = "NO", .is_public = false, .on_model = OnModel::IfSet},
    {.key = "NPU_PROFILING_TYPE",
     .summary = "What PERF_COUNT measures: each layer (MODEL), or whole inferences (INFER).",
     .type = &kTypeOf<ov::intel_npu::ProfilingType>, .default_text = "MODEL",
     .is_public = false, .on_model = OnModel::IfSet},
    {.key = "NPU_PART_OF_ENCRYPTED_MODEL",
     .summary = "Marks NPUW's parts of a model that has an encrypt callback. The plugin sets it.",
     .type = &kTypeOf<bool>, .default_text = "NO", .is_public = false},
    {.key = "NPU_PART_OF_SPLIT_MODEL",
     .summary = "Marks the parts that come back from NPUW, so that they are not split again. The plugin sets it.",
     .type = &kTypeOf<bool>, .default_text = "NO", .is_public = false},
    {.key = "NPU_RUN_INFERENCES_SEQUENTIALLY",
     .summary = "Runs a model's inferences in the order in which they were started.",
     .type = &kTypeOf<bool>, .default_text = "NO",
     .listed_if = {"command queue extension 1.1",
                   [](const DeviceTraits* device) { return device != nullptr && device->queue_extension >= Version{1, 1}; }},
     .on_model = OnModel::IfSet},
    {.key = "NPU_SHARED_COMMON_QUEUE",
     .summary = "Lets models with the same queue settings share one queue.",
     .type = &kTypeOf<bool>, .default_text = "NO", .is_public = false, .on_model = OnModel::IfSet},
    {.key = "NPU_USE_NPUW",
     .summary = "Has Intel's NPUW split the model into static parts, which come back to this plugin.",
     .type = &kTypeOf<bool>, .default_text = "NO", .is_public = false},
    {.key = "NUM_STREAMS",
     .summary = "Threads that wait for a model's requests that have a callback. 0 acts as 1.",
     .type = &kTypeOf<ov::streams::Num>, .default_text = "AUTO", .on_model = OnModel::Always},
    {.key = "OPENNPU_COMPILE_TIMEOUT",
     .summary = "Seconds after which Intel's compiler is stopped, if it runs in a process of its own. 0 means never.",
     .type = &kTypeOf<std::uint32_t>, .default_text = "3600", .environment = "OPENNPU_COMPILE_TIMEOUT"},
    {.key = "OPENNPU_COMPILER_LIBRARY",
     .summary = "A compiler library to load into this process. Empty means Intel's, in a process of its own.",
     .type = &kTypeOf<std::string>, .default_text = "", .environment = "OPENNPU_COMPILER_LIBRARY"},
    {.key = "OPENNPU_FORCED_REPAIRS",
     .summary = "Names of rules, with spaces between them, to apply wherever they match. That spares a refused compile.",
     .type = &kTypeOf<std::string>, .default_text = "", .is_public = false},
    {.key = "OPENNPU_KEEP_PAYLOAD",
     .summary = "YES keeps an imported payload that the driver has copied, so that the model can be exported again.",
     .type = &kTypeOf<bool>, .default_text = "NO"},
    {.key = "OPENNPU_PORTABLE_ONLY",
     .summary = "An import of a bundle passes over its members, and compiles its portable model.",
     .type = &kTypeOf<bool>, .default_text = "NO", .is_public = false},
    {.key = "OPENNPU_REPAIR",
     .summary = "Rewrites the nodes that the compiler refuses or gets wrong, and lowers the tiles where that cures a refusal.",
     .type = &kTypeOf<bool>, .default_text = "YES", .environment = "OPENNPU_REPAIR"},
    {.key = "OPENNPU_SHAPE",
     .summary = "The shape to take from a bundle, such as [1,128] or a[1,3],b[1,8]. One with several is refused without it.",
     .type = &kTypeOf<std::string>, .default_text = ""},
    {.key = "OPENNPU_SPLIT",
     .summary = "YES runs what the compiler still refuses on the CPU, before and after one graph on the NPU.",
     .type = &kTypeOf<bool>, .default_text = "NO", .environment = "OPENNPU_SPLIT"},
    {.key = "OPENNPU_VERIFY_BLOB",
     .summary = "Checks the payload's checksum on import.",
     .type = &kTypeOf<bool>, .default_text = "YES"},
    {.key = "OPENNPU_VIRTUAL",
     .summary = "The name or file of a virtual NPU's profile. Empty means real hardware.",
     .type = &kTypeOf<std::string>, .default_text = "", .environment = "OPENNPU_VIRTUAL"},
    {.key = "PERFORMANCE_HINT_NUM_REQUESTS",
     .summary = "How many requests the application will run. It is reported back, and has no other effect.",
     .type = &kTypeOf<std::uint32_t>, .default_text = "1", .on_model = OnModel::Always},
    {.key = "RUNTIME_REQUIREMENTS",
     .summary = "Passed to a compile or an import, it has no effect.",
     .type = &kTypeOf<std::string>, .access = Access::PerCall, .discarded = true},
    {.key = "WEIGHTS_PATH",
     .summary = "The .bin, .xml or .onnx file that a weightless blob takes its weights from.",
     .type = &kTypeOf<std::string>, .default_text = "", .on_model = OnModel::IfSet},
    {.key = "WORKLOAD_TYPE",
     .summary = "EFFICIENT marks the model's queue as background work.",
     .type = &kTypeOf<ov::WorkloadType>, .default_text = "DEFAULT",
     .needs = kHasQueueExtension, .on_model = OnModel::Settable},
};
// clang-format on

/// Names a row of the table. The row is found at compile time, so a mistyped key does not build.
class Key {
public:
    consteval Key(const char* key) : option_(kOptions) {  // NOLINT(google-explicit-constructor)
        while (option_->key != key) {
            ++option_;
        }
    }

    constexpr const Option& option() const { return *option_; }
    constexpr operator const Option&() const { return *option_; }  // NOLINT(google-explicit-constructor)

private:
    const Option* option_ = nullptr;
};

template <class T>
consteval TypedKey<T>::TypedKey(Key key) : TypedKey(key.option()) {}

}  // namespace opennpu
