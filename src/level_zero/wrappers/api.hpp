// How Level Zero is called: the loader's functions, its errors, and the ownership of its handles.
//
// Nothing links to the loader, so a call goes through `Api`, and its result through `Context::check`:
//     context.check(context.api().zeFenceReset(fence), "reset a fence");
// Use `Context::create` for a call that makes a handle, and `fetch` for one that fills a list.
// declarations/level_zero.hpp has the steps for adding a call.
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

private:
    ze::Result result_;
};

/// Gives "ZE_RESULT_ERROR_DEVICE_LOST, code 0x70000001". Keep this form: ONNX Runtime parses it (exceptions.h of its
/// OpenVINO provider).
std::string describe_result(ze::Result result);

/// Throws `DriverError` for a failure. Prefer `Context::check` where there is a context.
inline void check(ze::Result result, std::string_view action) {
    if (result != ze::Result::Success) {
        throw DriverError(result, action);
    }
}

/// Whether a result means that the driver lacks the call, whatever version it reports. The loader gives any of these
/// for an empty slot, depending on its release and on whether another driver is installed (oneapi-src/level-zero,
/// source/lib/ze_libapi.cpp and source/loader/ze_ldrddi.cpp).
inline bool is_absent(ze::Result result) {
    return result == ze::Result::UnsupportedFeature || result == ze::Result::UnsupportedVersion ||
           result == ze::Result::Uninitialized;
}

/// Fills `items` by Level Zero's usual pair of calls: `call(&count, nullptr)`, then `call(&count, data)`. A failure
/// leaves `items` empty.
template <class Count = std::uint32_t, class Container, class Call>
ze::Result fetch(Container& items, Call call) {
    Count count = 0;
    ze::Result result = call(&count, typename Container::pointer());
    items.resize(result == ze::Result::Success ? count : 0);
    if (!items.empty()) {
        result = call(&count, items.data());
        items.resize(result == ze::Result::Success ? std::min<std::size_t>(count, items.size()) : 0);
    }
    return result;
}

/// Does what `fetch` does for text, and drops the terminator if there is one.
template <class Count, class Call>
ze::Result fetch_text(std::string& text, Call call) {
    const ze::Result result = fetch<Count>(text, call);
    text.resize(std::min(text.size(), text.find('\0')));
    return result;
}

#define OPENNPU_REQUIRED(name) decltype(ze::name)* const name = library.require<decltype(ze::name)>(#name)
#define OPENNPU_OPTIONAL(name) decltype(ze::name)* const name = library.find<decltype(ze::name)>(#name)

/// The functions of a Level Zero loader. Construction throws `Error` if a required one is missing. List a function as
/// optional if Debian 12's loader (1.8) lacks it, and test it for null before each use.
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

/// Makes `is_exiting` turn true before the driver's static objects are destroyed, after which a call can abort in the
/// driver (intel/linux-npu-driver, umd/level_zero_driver/source/driver.cpp). Call it once a driver has started.
void watch_for_exit();
bool is_exiting();

/// Whether a driver object that was made at `birthplace` may still be destroyed. A forked child shares the device's
/// file with its parent, so it would destroy the parent's object.
inline bool may_release(const Birthplace& birthplace) { return !birthplace.is_inherited() && !is_exiting(); }

template <class T>
struct DestroyInOwnProcess {
    // NOLINTNEXTLINE(google-explicit-constructor)
    DestroyInOwnProcess(ze::Result (*function)(T*) = nullptr) : destroy(function) {}

    void operator()(T* handle) const {
        if (may_release(birthplace)) {
            destroy(handle);
        }
    }

    ze::Result (*destroy)(T*);
    Birthplace birthplace;
};

/// Owns a handle, and destroys it with the driver's function unless `may_release` forbids that.
template <class T>
using Owned = std::unique_ptr<T, DestroyInOwnProcess<T>>;

}  // namespace opennpu
