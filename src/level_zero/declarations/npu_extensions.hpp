// The binary interface of the NPU's Level Zero extensions. It mirrors the headers of intel/level-zero-npu-extensions,
// chiefly ze_graph_ext.h, which no distribution packages. Layouts, values and extension names must equal those there.
//
// An extension's functions are not exported: the driver hands out a table of them. To add one:
//  1. Give its slot in the table a signature, in upstream's order. `Unused` holds the place of a slot we never call.
//  2. Name the version that brought it in `GraphFeature` (level_zero/wrappers/device.hpp). In device.cpp, add it to
//     `is_complete`, and raise `kOurGraphExtension` if it is newer.
//  3. Call it as `device.graph().name(...)`, only where `device.has(feature)`.
//  4. Fill the slot in virtual_npu/driver/graph_extension.cpp, and test it in tests/conformance.
#pragma once

#include <string_view>

#include "level_zero/declarations/level_zero.hpp"

namespace opennpu::ze {

inline constexpr const char* kGraphExtension = "ZE_extension_graph";
inline constexpr const char* kProfilingExtension = "ZE_extension_profiling_data";
inline constexpr const char* kQueueExtension = "ZE_extension_command_queue_npu";
inline constexpr const char* kContextExtension = "ZE_extension_context_npu";
inline constexpr const char* kDriverExtension = "ZE_extension_driver_npu";
inline constexpr const char* kMutableListExtension = "ZE_experimental_mutable_command_list";
inline constexpr const char* kSystemMemoryExtension = "ZE_extension_external_memmap_sysmem";
inline constexpr const char* kLuidExtension = "ZE_extension_device_luid";
inline constexpr const char* kDdiHandlesExtension = "ZE_extension_driver_ddi_handles";

// The start of an argument's name gives its role (openvinotoolkit/openvino,
// src/plugins/intel_npu/src/al/include/intel_npu/prefix.hpp).
inline constexpr std::string_view kStateInputPrefix = "vpux_ie_read_value_";
inline constexpr std::string_view kStateOutputPrefix = "vpux_ie_assign_";
inline constexpr std::string_view kShapePrefix = "vpux_ie_shape_";  // 32-bit dimensions, the innermost first.
inline constexpr std::string_view kOriginalWeightsPrefix = "vpux_ow_";
inline constexpr std::string_view kTransformedWeightsPrefix = "vpux_tw_";

struct LayerQueryHandle {};
struct ProfilingPoolHandle {};
struct ProfilingQueryHandle {};

enum class GraphFormat : std::uint32_t { Native = 1, Model = 2 };

struct DeviceGraphProperties : Chained<0x1> {
    static constexpr std::uint32_t kTypeWithLoaderVersions = 0xf;
    std::uint32_t extension_version = 0;
    std::uint16_t compiler_major = 0;
    std::uint16_t compiler_minor = 0;
    GraphFormat formats = GraphFormat::Native;
    std::uint32_t newest_opset = 0;
};

struct DeviceGraphProperties2 : DeviceGraphProperties {
    std::array<std::uint32_t, 3> elf_version{};
    std::array<std::uint32_t, 3> mapped_inference_version{};
};

struct GraphDesc : Chained<0xe> {
    static constexpr std::uint32_t kBypassCache = 1;
    static constexpr std::uint32_t kProfiling = 2;
    static constexpr std::uint32_t kPersistentInput = 4;  // From 1.13.
    static constexpr std::uint32_t kSecureCompile = 8;    // From 1.17.
    GraphFormat format = GraphFormat::Native;
    std::size_t size = 0;
    const std::uint8_t* data = nullptr;
    const char* build_flags = nullptr;
    std::uint32_t flags = 0;
};

/// When this is chained to a `GraphDesc`, the driver's cache knows the model by this hash, and not by its bytes
/// (intel/linux-npu-driver, umd/level_zero_driver/source/ext/disk_cache.cpp).
struct GraphInputHash : Chained<0x8> {
    std::uint64_t hash = 0;
};

/// Three versions of one structure, each a field longer than the one before.
template <std::uint32_t Type>
struct GraphPropertiesOf : Chained<Type> {
    static constexpr std::uint32_t kInitializeByCommand = 1;
    static constexpr std::uint32_t kInitializeByCall = 2;
    std::uint32_t arguments = 0;
    std::uint32_t initialization = 0;  // Padding in the first version.
};
using GraphProperties = GraphPropertiesOf<0x3>;
using GraphProperties2 = GraphPropertiesOf<0x10>;
struct GraphProperties3 : GraphPropertiesOf<0x11> {
    static constexpr std::uint32_t kCompiled = 2;
    static constexpr std::uint32_t kPrecompiled = 4;
    static constexpr std::uint32_t kWeightsAreCopied = 8;  // From 1.14.
    static constexpr std::uint32_t kProfiling = 16;
    std::uint32_t flags = 0;
};

enum class Direction : std::uint32_t { Input, Output };

inline constexpr std::size_t kMostDeviceDimensions = 5;
inline constexpr std::size_t kMostModelDimensions = 8;
inline constexpr std::size_t kMostTensorNames = 32;
inline constexpr std::uint64_t kDynamicDimension = ~std::uint64_t{0};

struct ArgumentProperties : Chained<0xd> {
    Name name{};
    Direction direction = Direction::Input;
    std::array<std::uint32_t, kMostDeviceDimensions> dimensions{};
    std::uint32_t model_precision = 0;
    std::uint32_t model_layout = 0;
    std::uint32_t precision = 0;
    std::uint32_t layout = 0;
    float reverse_scale = 0;
    std::uint8_t zero_point = 0;
    std::uint32_t rank = 0;
    Name node_name{};
    std::array<Name, kMostTensorNames> tensor_names{};
    std::uint32_t tensor_name_count = 0;
};

struct ArgumentStrideSupport : Chained<0x9> {
    bool supported = false;
};

struct ArgumentTensor : Chained<0xa> {
    const void* data = nullptr;
};

struct ArgumentMetadata : Chained<0x6> {
    Direction direction = Direction::Input;
    Name node_name{};
    std::uint32_t element_type = 0;
    std::array<std::uint64_t, kMostModelDimensions> shape{};
    std::uint32_t rank = 0;
    std::array<Name, kMostTensorNames> tensor_names{};
    std::uint32_t tensor_name_count = 0;
    Name producer_name{};
};

struct MemoryUse {
    static constexpr std::uint32_t kDeviceMemory = 1;
    std::uint64_t total = 0;
    std::uint64_t allocated = 0;
};

inline constexpr std::uint32_t kCompilerOptions = 1;

/// A driver's table ends with the last slot of its version, so check the version before reading a slot.
struct GraphTable {
    using Unused = Result (*)();
    // 1.0
    Unused create_without_flags;
    Result (*destroy)(GraphHandle*);
    Result (*get_properties)(GraphHandle*, GraphProperties*);
    Unused get_argument_properties_1;
    Result (*set_argument)(GraphHandle*, std::uint32_t index, const void* memory);
    Result (*append_initialize)(CommandListHandle*, GraphHandle*, EventHandle* signal, std::uint32_t wait_count,
                                EventHandle** waits);
    Result (*append_execute)(CommandListHandle*, GraphHandle*, ProfilingQueryHandle*, EventHandle* signal,
                             std::uint32_t wait_count, EventHandle** waits);
    Result (*copy_binary)(GraphHandle*, std::size_t* size, std::uint8_t* binary);
    Result (*get_device_properties)(DeviceHandle*, DeviceGraphProperties*);
    // 1.1; the metadata call is unsafe before 1.6.
    Result (*get_argument_metadata)(GraphHandle*, std::uint32_t index, ArgumentMetadata*);
    Unused get_argument_properties_2;
    // 1.2
    Result (*get_argument_properties)(GraphHandle*, std::uint32_t index, ArgumentProperties*);
    // 1.3
    Unused create_query_without_flags;
    Result (*destroy_query)(LayerQueryHandle*);
    Result (*get_supported_layers)(LayerQueryHandle*, std::size_t* size, char* layers);
    // 1.4
    Result (*get_build_log)(GraphHandle*, std::uint32_t* size, char* log);
    // 1.5
    Result (*create)(ContextHandle*, DeviceHandle*, const GraphDesc*, GraphHandle**);
    Result (*create_query)(ContextHandle*, DeviceHandle*, const GraphDesc*, LayerQueryHandle**);
    Result (*query_memory)(ContextHandle*, std::uint32_t kind, MemoryUse*);
    // 1.6
    Result (*get_device_properties_2)(DeviceHandle*, DeviceGraphProperties2*);
    // 1.7
    Result (*get_binary)(GraphHandle*, std::size_t* size, const std::uint8_t** binary);
    // 1.8
    Result (*get_properties_2)(GraphHandle*, GraphProperties2*);
    Result (*initialize)(GraphHandle*);
    // 1.11
    Result (*get_supported_options)(DeviceHandle*, std::uint32_t kind, std::size_t* size, char* options);
    Result (*is_option_supported)(DeviceHandle*, std::uint32_t kind, const char* option, const char* value);
    // 1.12
    Unused create_with_log;
    Result (*get_properties_3)(GraphHandle*, GraphProperties3*);
    Unused get_log_text;
    Unused destroy_log;
    // 1.15
    Result (*set_argument_2)(GraphHandle*, std::uint32_t index, const void* argument);
    // 1.16
    Result (*evict)(GraphHandle*);
};

struct LayerProfile {
    enum LayerStatus : std::uint32_t { NotRun = 1, OptimizedOut, Executed };
    Name name;
    std::array<char, 50> type;
    LayerStatus status;
    std::uint64_t start_ns;
    std::uint64_t duration_ns;
    std::uint32_t id;
    std::uint64_t fused_id;
    std::uint64_t dpu_ns;
    std::uint64_t software_ns;
    std::uint64_t dma_ns;
};

struct ProfilingProperties : Chained<0x1> {
    std::uint32_t version = 0;
};

enum class ProfileKind : std::uint32_t { Layers = 1, Raw = 4 };

struct ProfilingTable {
    Result (*create_pool)(GraphHandle*, std::uint32_t count, ProfilingPoolHandle**);
    Result (*destroy_pool)(ProfilingPoolHandle*);
    Result (*create_query)(ProfilingPoolHandle*, std::uint32_t index, ProfilingQueryHandle**);
    Result (*destroy_query)(ProfilingQueryHandle*);
    Result (*get_data)(ProfilingQueryHandle*, ProfileKind, std::uint32_t* size, std::uint8_t* data);
    Result (*get_properties)(DeviceHandle*, ProfilingProperties*);
    Result (*get_log)(ProfilingQueryHandle*, std::uint32_t* size, char* log);
};

struct QueueTurboDesc : Chained<0x1> {  // 1.0
    bool turbo = false;
};

struct QueueOptionsDesc : Chained<0x2> {  // 1.1
    static constexpr std::uint32_t kTurbo = 1;
    static constexpr std::uint32_t kInOrder = 2;
    std::uint32_t options = 0;
};

enum class Workload : std::uint32_t { Default, Background };

struct QueueTable {
    Result (*set_workload)(QueueHandle*, Workload);
};

struct ContextProperties : Chained<0x1> {
    static constexpr std::uint32_t kPruneWhenIdle = 1;
    std::uint32_t options = 0;
};

struct ContextTable {
    Result (*set_properties)(ContextHandle*, const ContextProperties*);
    Result (*release_memory)(ContextHandle*);
};

struct ExtensionRequest : Chained<0x1> {
    const char* name = nullptr;
    std::uint32_t version = 0;
    void** table = nullptr;
};

struct DriverTable {
    Result (*get_extension)(DriverHandle*, const ExtensionRequest*);
};

static_assert(sizeof(DeviceGraphProperties) == 32 && sizeof(DeviceGraphProperties2) == 56);
static_assert(sizeof(GraphDesc) == 56 && sizeof(GraphProperties) == 24 && offsetof(GraphProperties3, flags) == 24);
static_assert(sizeof(ArgumentProperties) == 8776 && offsetof(ArgumentProperties, rank) == 320);
static_assert(sizeof(ArgumentMetadata) == 8800 && offsetof(ArgumentMetadata, shape) == 280);
static_assert(sizeof(GraphTable) == 31 * sizeof(void*) && sizeof(LayerProfile) == 368);

}  // namespace opennpu::ze
