#pragma once

#include <map>
#include <optional>

#include "compat/judgement.hpp"
#include "level_zero/wrappers/sources.hpp"

namespace opennpu {

/// Features of the graph extension. Each value is the minor version that brought the feature.
enum class GraphFeature : std::uint16_t {
    ModelMetadata = 6,
    LoaderVersions = 6,
    BinaryWithoutCopy = 7,
    InitializeByCall = 8,
    MemoryInBytes = 9,
    /// The driver is done with a payload that it copies once the graph is initialized. Release 1.8.0 goes on reading
    /// it.
    PayloadMayBeFreed = 9,
    OptionList = 11,
    /// The driver can read a payload in the caller's memory, and reports when it has copied it after all.
    PayloadInPlace = 14,
    Eviction = 16,
    ProfilingFlag = 16,
    SecureCompile = 17,
};

/// An NPU, with its driver and what both report. Immutable, so thread-safe.
class Device {
public:
    /// Throws `Error` if the source has no NPU.
    explicit Device(std::shared_ptr<const DriverSource> source);

    /// The extension's version, or zero if the driver lacks it. Never use a table slot or a flag that is newer.
    Version extension(std::string_view name) const;
    bool has(GraphFeature feature) const { return graph_version_ >= Version{1, static_cast<std::uint16_t>(feature)}; }
    const std::map<std::string, Version, std::less<>>& extensions() const { return extensions_; }

    const Api& api() const { return api_; }
    ze::DriverHandle* driver() const { return driver_; }
    ze::DeviceHandle* handle() const { return device_; }
    const ze::GraphTable& graph() const { return *graph_; }
    /// Each of these three tables is null if the driver lacks its extension.
    const ze::ProfilingTable* profiling_table() const { return profiling_; }
    const ze::QueueTable* queue_table() const { return queue_; }
    const ze::ContextTable* context_table() const { return context_; }

    const ze::DeviceProperties& properties() const { return properties_; }
    const MachineFacts& facts() const { return facts_; }
    Version api_version() const { return api_version_; }
    std::uint32_t driver_version() const { return driver_version_; }
    /// Zero if the driver's compiler is not installed.
    Version compiler_version() const { return compiler_version_; }
    /// The index of the group of queues that can run graphs.
    std::uint32_t queue_group() const { return queue_group_; }
    /// Whether a recorded command list can be given other memory without being recorded again.
    bool can_change_arguments() const { return can_change_arguments_; }
    /// Whether the driver has version 1.0 of mutable command lists, whose constants differ from later versions'.
    bool has_first_mutable_lists() const { return has_first_mutable_lists_; }

    std::optional<ze::PciProperties> pci() const;
    /// All zero if the driver lacks the LUID extension.
    std::array<std::uint8_t, 8> luid() const;
    /// The option names of the driver's compiler, with spaces between. Nothing if the driver cannot list them.
    std::optional<std::string> compiler_options() const;
    /// Call it only if `compiler_options` gave a list. The compiler may accept options that it does not list.
    bool compiler_accepts(const std::string& key, const char* value = nullptr) const;
    /// The driver's account of the last graph that this thread has created, or failed to.
    std::string build_log() const;

    /// The driver's account of the last failure of any call. Empty if the driver keeps none.
    std::string last_error() const;

    /// Whether a blob with this descriptor would run here. The driver decides if it can, and otherwise we do. The
    /// driver gives no reasons, so those are always ours.
    Judgement judge(const std::string& descriptor) const;

private:
    void find_device();
    void read_extensions();
    void read_properties();
    template <class Table>
    const Table* table(const std::string& name, Version ours) const;

    /// Held because a virtual NPU's machine lives only as long as its source.
    std::shared_ptr<const DriverSource> source_;
    Api api_;
    ze::DriverHandle* driver_ = nullptr;
    ze::DeviceHandle* device_ = nullptr;
    std::map<std::string, Version, std::less<>> extensions_;
    const ze::DriverTable* driver_table_ = nullptr;
    const ze::GraphTable* graph_ = nullptr;
    const ze::ProfilingTable* profiling_ = nullptr;
    const ze::QueueTable* queue_ = nullptr;
    const ze::ContextTable* context_ = nullptr;
    ze::DeviceProperties properties_;
    MachineFacts facts_;
    Version api_version_, graph_version_, compiler_version_;
    std::uint32_t driver_version_ = 0;
    std::uint32_t queue_group_ = 0;
    bool can_change_arguments_ = false;
    bool has_first_mutable_lists_ = false;
};

}  // namespace opennpu
