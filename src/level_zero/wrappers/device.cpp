#include "level_zero/wrappers/device.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "compat/platforms.hpp"
#include "level_zero/declarations/virtual_npu.hpp"

namespace opennpu {
namespace {

constexpr Version kOldestGraphExtension{1, 5};
constexpr Version kOurGraphExtension{1, 17};

Version version_of(const std::array<std::uint32_t, 3>& parts) {
    return {static_cast<std::uint16_t>(parts[0]), static_cast<std::uint16_t>(parts[1]),
            static_cast<std::uint16_t>(parts[2])};
}

template <class... Functions>
bool are_all_there(Functions... functions) {
    return ((functions != nullptr) && ...);
}

/// Whether the table has every function that we call. Slots newer than `version` lie past its end, and are not read.
bool is_complete(const ze::GraphTable& table, Version version) {
    const auto lacks = [&](std::uint16_t minor) { return version < Version{1, minor}; };
    return are_all_there(table.destroy, table.get_properties, table.set_argument, table.append_initialize,
                         table.append_execute, table.get_argument_properties, table.destroy_query,
                         table.get_supported_layers, table.get_build_log, table.create, table.create_query,
                         table.query_memory) &&
           (lacks(6) ? are_all_there(table.get_device_properties)
                     : are_all_there(table.get_device_properties_2, table.get_argument_metadata)) &&
           (lacks(7) ? are_all_there(table.copy_binary) : are_all_there(table.get_binary)) &&
           (lacks(8) || are_all_there(table.get_properties_2, table.initialize)) &&
           (lacks(11) || are_all_there(table.get_supported_options, table.is_option_supported)) &&
           (lacks(12) || are_all_there(table.get_properties_3)) && (lacks(16) || are_all_there(table.evict));
}

bool is_complete(const ze::ProfilingTable& table, Version /*version*/) {
    return are_all_there(table.create_pool, table.destroy_pool, table.create_query, table.destroy_query,
                         table.get_data);
}
bool is_complete(const ze::QueueTable& table, Version /*version*/) { return are_all_there(table.set_workload); }
bool is_complete(const ze::ContextTable& table, Version /*version*/) { return are_all_there(table.set_properties); }
bool is_complete(const ze::DriverTable& table, Version /*version*/) { return are_all_there(table.get_extension); }

}  // namespace

Device::Device(std::shared_ptr<const DriverSource> source) : source_(std::move(source)), api_{source_->loader()} {
    find_device();
    watch_for_exit();
    read_extensions();
    read_properties();
}

void Device::find_device() {
    for (ze::DriverHandle* driver : source_->drivers(api_)) {
        ze::DriverProperties properties;
        std::uint32_t count = 1;
        if (driver != nullptr && api_.zeDriverGetProperties(driver, &properties) == ze::Result::Success &&
            properties.uuid == ze::kNpuDriverUuid &&
            api_.zeDeviceGet(driver, &count, &device_) == ze::Result::Success && count > 0 && device_ != nullptr) {
            driver_ = driver;
            driver_version_ = properties.version;
            return;
        }
    }
    throw Error("Level Zero finds no NPU driver with a device.");
}

template <class Table>
const Table* Device::table(const std::string& name, Version ours) const {
    const Version offered = extension(name);
    if (!offered) {
        return nullptr;
    }
    void* found = nullptr;
    ze::ExtensionRequest request;
    request.name = name.c_str();
    request.version = std::min(offered, ours).packed();
    request.table = &found;
    check(driver_table_ != nullptr ? driver_table_->get_extension(driver_, &request)
                                   : api_.zeDriverGetExtensionFunctionAddress(driver_, name.c_str(), &found),
          "give the functions of " + name);
    if (found == nullptr || !is_complete(*static_cast<const Table*>(found), std::min(offered, ours))) {
        throw Error("The NPU driver is broken.",
                    fmt::format("it offers {} {}, and lacks functions of it.", name, offered.short_text()),
                    "install the driver and the Level Zero loader again, from one release.");
    }
    return static_cast<const Table*>(found);
}

void Device::read_extensions() {
    std::vector<ze::Extension> listed;
    const auto list = [&](auto* count, auto* found) {
        return api_.zeDriverGetExtensionProperties(driver_, count, found);
    };
    check(fetch(listed, list), "list its extensions");
    // Old drivers tell the graph extension's version only through aliases such as ZE_extension_graph_1_6
    // (intel/linux-npu-driver, umd/level_zero_driver/source/driver_handle.cpp).
    std::string graph_name;
    for (const ze::Extension& entry : listed) {
        const std::string name = from_field(entry.name);
        const Version version = Version::unpack(entry.version);
        extensions_[name] = version;
        const bool is_graph = name == ze::kGraphExtension || name.starts_with(std::string(ze::kGraphExtension) + "_1_");
        if (is_graph && version.major == 1 && version > graph_version_) {
            graph_version_ = version;
            graph_name = name;
        }
    }
    if (graph_version_ < kOldestGraphExtension) {
        throw Error("The NPU driver is too old.",
                    fmt::format("graph extension {} is needed, and {} was found.", kOldestGraphExtension.short_text(),
                                graph_version_ ? graph_version_.short_text() : "none"),
                    "update the NPU driver.");
    }
    extensions_[ze::kGraphExtension] = graph_version_;
    driver_table_ = table<ze::DriverTable>(ze::kDriverExtension, {1, 0});
    graph_ = table<ze::GraphTable>(graph_name, kOurGraphExtension);
    profiling_ = table<ze::ProfilingTable>(ze::kProfilingExtension, {1, 0});
    queue_ = table<ze::QueueTable>(ze::kQueueExtension, {1, 1});
    context_ = table<ze::ContextTable>(ze::kContextExtension, {1, 0});
    has_first_mutable_lists_ = extension(ze::kMutableListExtension) == Version{1, 0};
    can_change_arguments_ = extension(ze::kMutableListExtension) && api_.zeCommandListGetNextCommandIdExp != nullptr &&
                            api_.zeCommandListUpdateMutableCommandsExp != nullptr;
}

void Device::read_properties() {
    std::uint32_t packed_api = 0;
    check(api_.zeDriverGetApiVersion(driver_, &packed_api), "give its version");
    api_version_ = Version::unpack(packed_api);
    properties_.structure_type = ze::DeviceProperties::kTypeWithTimerInHertz;
    check(api_.zeDeviceGetProperties(device_, &properties_), "describe the device");

    ze::DeviceGraphProperties2 graph;
    graph.structure_type =
        has(GraphFeature::LoaderVersions) ? ze::DeviceGraphProperties::kTypeWithLoaderVersions : graph.structure_type;
    check(has(GraphFeature::LoaderVersions) ? graph_->get_device_properties_2(device_, &graph)
                                            : graph_->get_device_properties(device_, &graph),
          "describe its compiler");
    compiler_version_ = {graph.compiler_major, graph.compiler_minor};
    facts_ = {
        .platform = std::string(architecture_of(properties_.pci_id)),
        .tiles = properties_.tiles,
        .elf = version_of(graph.elf_version),
        .mapped_inference = version_of(graph.mapped_inference_version),
        .runs = extension(virtual_abi::kExtension) ? MachineFacts::Runs::VirtualBlobs : MachineFacts::Runs::RealBlobs};

    std::vector<ze::QueueGroupProperties> groups;
    const auto list = [&](auto* count, auto* found) {
        return api_.zeDeviceGetCommandQueueGroupProperties(device_, count, found);
    };
    check(fetch(groups, list), "list its queues");
    const auto computes = [](const auto& group) { return (group.flags & ze::QueueGroupProperties::kCompute) != 0; };
    const auto group = std::find_if(groups.begin(), groups.end(), computes);
    queue_group_ = group == groups.end() ? 0 : static_cast<std::uint32_t>(group - groups.begin());
}

Version Device::extension(std::string_view name) const {
    const auto found = extensions_.find(name);
    return found == extensions_.end() ? Version() : found->second;
}

std::optional<ze::PciProperties> Device::pci() const {
    ze::PciProperties pci;
    const bool known = api_.zeDevicePciGetPropertiesExt != nullptr &&
                       api_.zeDevicePciGetPropertiesExt(device_, &pci) == ze::Result::Success;
    return known ? std::optional(pci) : std::nullopt;
}

std::array<std::uint8_t, 8> Device::luid() const {
    ze::LuidProperties luid;
    if (extension(ze::kLuidExtension)) {
        ze::DeviceProperties properties;
        properties.next = &luid;
        check(api_.zeDeviceGetProperties(device_, &properties), "give the device's LUID");
    }
    return luid.luid;
}

std::optional<std::string> Device::compiler_options() const {
    if (!has(GraphFeature::OptionList)) {
        return std::nullopt;
    }
    std::string options;
    const ze::Result result = fetch_text<std::size_t>(options, [&](auto* size, char* text) {
        return graph_->get_supported_options(device_, ze::kCompilerOptions, size, text);
    });
    if (result == ze::Result::UnsupportedFeature) {
        return std::nullopt;
    }
    check(result, "list its compiler's options");
    return options;
}

bool Device::compiler_accepts(const std::string& key, const char* value) const {
    return graph_->is_option_supported(device_, ze::kCompilerOptions, key.c_str(), value) == ze::Result::Success;
}

std::string Device::build_log() const {
    std::string log;
    fetch_text<std::uint32_t>(log, [&](auto* size, char* text) { return graph_->get_build_log(nullptr, size, text); });
    return log;
}

std::string Device::last_error() const {
    const char* text = nullptr;
    const bool known = api_.zeDriverGetLastErrorDescription != nullptr &&
                       api_.zeDriverGetLastErrorDescription(driver_, &text) == ze::Result::Success;
    return known && text != nullptr ? text : "";
}

Judgement Device::judge(const std::string& descriptor) const {
    using Answer = ze::RequirementsVerdict;
    if (descriptor.empty() || api_version_ < Version{1, 16} || api_.zeDeviceValidateRuntimeRequirements == nullptr) {
        return opennpu::judge(descriptor, facts_);
    }
    Answer answer;
    const ze::Result result = api_.zeDeviceValidateRuntimeRequirements(device_, descriptor.c_str(), &answer);
    if (result == ze::Result::Success && (answer.value == Answer::Met || answer.value == Answer::MetButRecompile)) {
        return {};
    }
    Judgement ours = opennpu::judge(descriptor, facts_);
    if (ours.verdict == Verdict::Unsupported || is_absent(result)) {
        return ours;
    }
    return Judgement::unsupported({"driver", "the driver's consent",
                                   result == ze::Result::Success ? "a refusal with no reason" : describe_result(result),
                                   "compile the model on this machine."});
}

}  // namespace opennpu
