#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "base/error.hpp"
#include "level_zero/declarations/npu_extensions.hpp"
#include "os/forks.hpp"
#include "os/shared_library.hpp"

namespace opennpu {

/// A call that the driver failed.
class DriverError : public Error {
public:
    /// `action` completes "The NPU driver could not ...". `log` is the driver's own account, if it gives one.
    DriverError(ze::Result result, std::string_view action, const std::string& log = {});

    ze::Result result() const { return result_; }
    const std::string& log() const { return log_; }

private:
    ze::Result result_;
    std::string log_;
};

/// "ZE_RESULT_ERROR_DEVICE_LOST, code 0x70000001". Clients such as ONNX Runtime parse this form.
std::string describe_result(ze::Result result);

inline void check(ze::Result result, std::string_view action) {
    if (result != ze::Result::Success) {
        throw DriverError(result, action);
    }
}

/// The usual pair of calls: `call(&count, nullptr)`, then `call(&count, items)`.
template <class Container, class Count, class Call>
ze::Result fetch(Container& items, Call call) {
    Count count = 0;
    ze::Result result = call(&count, nullptr);
    items.resize(result == ze::Result::Success ? count : 0);
    if (!items.empty()) {
        result = call(&count, items.data());
        items.resize(result == ze::Result::Success ? std::min<std::size_t>(count, items.size()) : 0);
    }
    return result;
}

/// The same for text, which may or may not be terminated.
template <class Count, class Call>
ze::Result fetch_text(std::string& text, Call call) {
    const ze::Result result = fetch<std::string, Count>(text, call);
    text.resize(std::min(text.size(), text.find('\0')));
    return result;
}

#define OPENNPU_REQUIRED(name) decltype(ze::name)* const name = library.require<decltype(ze::name)>(#name)
#define OPENNPU_OPTIONAL(name) decltype(ze::name)* const name = library.find<decltype(ze::name)>(#name)

/// The functions of a Level Zero loader. An old loader lacks the optional ones, which are then null.
struct Api {
    SharedLibrary library;

    // NOLINTBEGIN(readability-identifier-naming): the specification names these.
    OPENNPU_OPTIONAL(zeInitDrivers);
    OPENNPU_REQUIRED(zeInit);
    OPENNPU_REQUIRED(zeDriverGet);
    OPENNPU_REQUIRED(zeDriverGetApiVersion);
    OPENNPU_REQUIRED(zeDriverGetProperties);
    OPENNPU_REQUIRED(zeDriverGetExtensionProperties);
    OPENNPU_REQUIRED(zeDriverGetExtensionFunctionAddress);
    OPENNPU_OPTIONAL(zeDriverGetLastErrorDescription);
    OPENNPU_REQUIRED(zeDeviceGet);
    OPENNPU_REQUIRED(zeDeviceGetProperties);
    OPENNPU_REQUIRED(zeDeviceGetCommandQueueGroupProperties);
    OPENNPU_REQUIRED(zeDeviceGetExternalMemoryProperties);
    OPENNPU_OPTIONAL(zeDevicePciGetPropertiesExt);
    OPENNPU_OPTIONAL(zeDeviceGetRuntimeRequirements);
    OPENNPU_OPTIONAL(zeDeviceValidateRuntimeRequirements);
    OPENNPU_REQUIRED(zeContextCreate);
    OPENNPU_REQUIRED(zeContextDestroy);
    OPENNPU_REQUIRED(zeMemAllocHost);
    OPENNPU_REQUIRED(zeMemFree);
    OPENNPU_REQUIRED(zeMemGetAddressRange);
    OPENNPU_REQUIRED(zeCommandQueueCreate);
    OPENNPU_REQUIRED(zeCommandQueueDestroy);
    OPENNPU_REQUIRED(zeCommandQueueExecuteCommandLists);
    OPENNPU_REQUIRED(zeCommandListCreate);
    OPENNPU_REQUIRED(zeCommandListDestroy);
    OPENNPU_REQUIRED(zeCommandListClose);
    OPENNPU_REQUIRED(zeCommandListReset);
    OPENNPU_REQUIRED(zeCommandListAppendBarrier);
    OPENNPU_REQUIRED(zeCommandListAppendWriteGlobalTimestamp);
    OPENNPU_OPTIONAL(zeCommandListGetNextCommandIdExp);
    OPENNPU_OPTIONAL(zeCommandListUpdateMutableCommandsExp);
    OPENNPU_REQUIRED(zeFenceCreate);
    OPENNPU_REQUIRED(zeFenceDestroy);
    OPENNPU_REQUIRED(zeFenceHostSynchronize);
    OPENNPU_REQUIRED(zeFenceReset);
    // NOLINTEND(readability-identifier-naming)
};

#undef OPENNPU_REQUIRED
#undef OPENNPU_OPTIONAL

/// `zeInitDrivers`, which `api` must have, with its count and its list.
ze::Result init_drivers(const Api& api, const ze::InitDriversDesc& desc, std::vector<ze::DriverHandle*>& drivers);

/// Call it once a driver has started. Its own statics are destroyed at exit, after which a call aborts in it.
void watch_for_exit();
bool is_exiting();

/// Whether something that was made there may still be given back to the driver. A forked child shares the device's
/// file with its parent, so what it destroyed would be the parent's.
inline bool may_release(const Birthplace& birthplace) { return !birthplace.is_inherited() && !is_exiting(); }

template <class T>
struct DestroyInOwnProcess {
    DestroyInOwnProcess(ze::Result (*function)(T*)) : destroy(function) {}  // NOLINT(google-explicit-constructor)

    void operator()(T* handle) const {
        if (may_release(birthplace)) {
            destroy(handle);
        }
    }

    ze::Result (*destroy)(T*);
    Birthplace birthplace;
};

/// Owns a handle, and destroys it with the driver's function.
template <class T>
using Owned = std::unique_ptr<T, DestroyInOwnProcess<T>>;

}  // namespace opennpu
