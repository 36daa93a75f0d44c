#pragma once

#include <map>
#include <memory>
#include <optional>

#include "compat/judgement.hpp"
#include "level_zero/wrappers/sources.hpp"

namespace opennpu {

/// What each minor version of the graph extension has brought.
enum class GraphFeature : std::uint16_t {
    ModelMetadata = 6,
    LoaderVersions = 6,
    BinaryWithoutCopy = 7,
    InitializeByCall = 8,
    MemoryInBytes = 9,
    OptionList = 11,
    /// The driver reads a persistent payload where it is, or says that it has not.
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

    /// Zero if the driver lacks it. Read no slot of a table, and pass no flag, that is newer than this.
    Version extension(std::string_view name) const;
    bool has(GraphFeature feature) const { return graph_version_ >= Version{1, static_cast<std::uint16_t>(feature)}; }
    const std::map<std::string, Version, std::less<>>& extensions() const { return extensions_; }

    const Api& api() const { return api_; }
    ze::DriverHandle* driver() const { return driver_; }
    ze::DeviceHandle* handle() const { return device_; }
    const ze::GraphTable& graph() const { return *graph_; }
    /// Each is null without its extension.
    const ze::ProfilingTable* profiling_table() const { return profiling_; }
    const ze::QueueTable* queue_table() const { return queue_; }
    const ze::ContextTable* context_table() const { return context_; }

    const ze::DeviceProperties& properties() const { return properties_; }
    const MachineFacts& facts() const { return facts_; }
    Version api_version() const { return api_version_; }
    std::uint32_t driver_version() const { return driver_version_; }
    /// Zero if the driver's compiler is not installed.
    Version compiler_version() const { return compiler_version_; }
    std::uint32_t queue_group() const { return queue_group_; }
    bool can_change_arguments() const { return can_change_arguments_; }
    /// Version 1.0 of that extension has other numbers for the same things.
    bool has_first_mutable_lists() const { return has_first_mutable_lists_; }

    std::optional<ze::PciProperties> pci() const;
    /// Zeros without the extension.
    std::array<std::uint8_t, 8> luid() const;
    /// Nothing on a legacy driver, which cannot list them.
    std::optional<std::string> compiler_options() const;
    /// Only if it can list them. It may accept more than it lists.
    bool compiler_accepts(const std::string& key, const char* value = nullptr) const;
    /// The driver's account of this thread's last failure with a graph.
    std::string build_log() const;

    /// The same for any call. Empty if the driver keeps none.
    std::string last_error() const;

    /// The driver's verdict on a descriptor, or ours where it has none. The reasons are always ours.
    Judgement judge(const std::string& descriptor) const;

private:
    void find_device();
    void read_extensions();
    void read_properties();
    template <class Table>
    const Table* table(const std::string& name, Version ours) const;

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
