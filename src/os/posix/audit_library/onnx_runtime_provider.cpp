// Shows the virtual NPU to ONNX Runtime's plugin provider, onnxruntime-ep-openvino. That provider asks OpenVINO only
// about the hardware that ONNX Runtime has found in /sys/class/accel, where a virtual NPU is not. So one device is
// added to the list that the provider is given, through ONNX Runtime's public C interface. The provider's side is
// `GetSupportedPhysicalDevices` in ov_factory.cc of onnxruntime/onnxruntime-ep-openvino.
//
// The program's threads run these functions, and this library's own C library knows nothing of those threads. So
// nothing here allocates memory.
#include <link.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>
#include <utility>

namespace {

// The parts that we use of onnxruntime_c_api.h and onnxruntime_ep_c_api.h. A release only appends to their tables.
// A null status means success.
struct OrtStatus;
struct OrtHardwareDevice;

struct OrtEpApi {
    std::array<void*, 16> earlier;
    OrtStatus* (*create_hardware_device)(int type, std::uint32_t vendor_id, std::uint32_t device_id, const char* vendor,
                                         const void* metadata, OrtHardwareDevice** device);
};

struct OrtApi {
    std::array<void*, 307> earlier;
    int (*hardware_device_type)(const OrtHardwareDevice*);
    std::uint32_t (*hardware_device_vendor_id)(const OrtHardwareDevice*);
    std::array<void*, 8> between;
    const OrtEpApi* (*get_ep_api)();
};

struct OrtApiBase {
    const OrtApi* (*get_api)(std::uint32_t version);
    const char* (*get_version_string)();
};

struct OrtEpFactory {
    std::array<void*, 3> earlier;
    OrtStatus* (*get_supported_devices)(OrtEpFactory* self, const OrtHardwareDevice* const* hardware, std::size_t count,
                                        void** offers, std::size_t most_offers, std::size_t* offer_count);
};

using CreateEpFactories = OrtStatus*(const char* name, const OrtApiBase* base, const void* logger,
                                     OrtEpFactory** factories, std::size_t most, std::size_t* count);

constexpr std::uint32_t kOrtApiVersion = 24;
constexpr int kOrtNpuType = 2;
constexpr std::uint32_t kIntelVendorId = 0x8086;

// ONNX Runtime registers one provider at a time, under a lock: it looks up `CreateEpFactories`, calls it, and asks each
// factory for its devices. These variables carry what one of those steps leaves for the next.
CreateEpFactories* providers_create_factories = nullptr;
decltype(OrtEpFactory::get_supported_devices) providers_get_supported_devices = nullptr;
const OrtApi* ort_api = nullptr;
/// It is never released, since the program may hold it for as long as it likes.
OrtHardwareDevice* virtual_npu = nullptr;

std::uint32_t leading_number(std::string_view text) {
    std::uint32_t number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

/// Zero unless `opennpu exec` was given a virtual NPU.
const std::uint32_t virtual_pci_id = [] {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): there is no thread yet.
    const char* text = std::getenv("OPENNPU_REDIRECT_PCI_ID");
    return text != nullptr ? leading_number(text) : 0;
}();

/// Before 1.28, ONNX Runtime finds no NPU on Linux. A program that would see none on the laptop sees none here either.
bool finds_npus(std::string_view release) {
    constexpr std::pair<std::uint32_t, std::uint32_t> kFirst{1, 28};
    const std::uint32_t major = leading_number(release);
    release.remove_prefix(release.find('.') + 1);
    return std::pair(major, leading_number(release)) >= kFirst;
}

OrtStatus* get_supported_devices(OrtEpFactory* factory, const OrtHardwareDevice* const* hardware, std::size_t count,
                                 void** offers, std::size_t most_offers, std::size_t* offer_count) {
    constexpr std::size_t kMostDevices = 256;
    std::array<const OrtHardwareDevice*, kMostDevices> devices{};
    std::size_t size = 0;
    for (const OrtHardwareDevice* device : std::span(hardware, count)) {
        // The virtual NPU takes the place of a real one, as it does in OpenVINO.
        const bool is_replaced = ort_api->hardware_device_type(device) == kOrtNpuType &&
                                 ort_api->hardware_device_vendor_id(device) == kIntelVendorId;
        if (!is_replaced && size + 1 < devices.size()) {
            devices[size++] = device;
        }
    }
    devices[size++] = virtual_npu;
    return providers_get_supported_devices(factory, devices.data(), size, offers, most_offers, offer_count);
}

OrtStatus* create_factories(const char* name, const OrtApiBase* base, const void* logger, OrtEpFactory** factories,
                            std::size_t most, std::size_t* count) {
    if (!finds_npus(base->get_version_string())) {
        return providers_create_factories(name, base, logger, factories, most, count);
    }
    ort_api = base->get_api(kOrtApiVersion);
    OrtStatus* failure = ort_api->get_ep_api()->create_hardware_device(kOrtNpuType, kIntelVendorId, virtual_pci_id,
                                                                       "Intel", nullptr, &virtual_npu);
    if (failure == nullptr) {
        failure = providers_create_factories(name, base, logger, factories, most, count);
    }
    // There is a factory for plain devices and one for AUTO. They are of one class, and so share the function.
    for (OrtEpFactory* factory : std::span(factories, failure == nullptr ? *count : 0)) {
        providers_get_supported_devices = std::exchange(factory->get_supported_devices, get_supported_devices);
    }
    return failure;
}

}  // namespace

#pragma GCC visibility push(default)

/// Asks the dynamic loader to report lookups in the provider's library, and in no other.
unsigned la_objopen(link_map* map, Lmid_t /*namespace*/, uintptr_t* /*cookie*/) {
    const bool is_provider =
        std::string_view(map->l_name).find("libonnxruntime_providers_openvino_plugin.so") != std::string_view::npos;
    return is_provider && virtual_pci_id != 0 ? LA_FLG_BINDTO : 0;
}

uintptr_t la_symbind64(Elf64_Sym* sym, unsigned /*index*/, uintptr_t* /*from*/, uintptr_t* /*to*/, unsigned* /*flags*/,
                       const char* name) {
    if (std::string_view(name) != "CreateEpFactories") {
        return sym->st_value;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives an address as a number.
    providers_create_factories = reinterpret_cast<CreateEpFactories*>(sym->st_value);
    return reinterpret_cast<uintptr_t>(&create_factories);
}

#pragma GCC visibility pop
