// The objects behind Level Zero handles. A handle is a plain pointer to its object: `create` makes one, `as` checks and
// casts it, `share` keeps it alive, and `destroy` releases it.
#pragma once

#include <memory>

#include "level_zero/entry_points/entry_point.hpp"
#include "os/forks.hpp"

namespace opennpu::virtual_npu {

/// The pointers that start every handle. Intel's loader finds our functions through them, and so need not wrap the
/// handle (oneapi-src/level-zero, include/ze_ddi_common.h).
const ze::HandleHeader& handle_header();

/// The object behind a handle. The handle owns it until it is destroyed; work in flight may hold it longer.
template <class Handle>
struct Object : Handle {
    /// Whether a forked child may use an object of this type that it inherited. If not, `as` refuses the object there,
    /// and `destroy` leaves it alone.
    static constexpr bool kSurvivesFork = false;

    Object() {
        if constexpr (std::is_base_of_v<ze::HandleHeader, Handle>) {
            static_cast<ze::HandleHeader&>(*this) = handle_header();
        }
    }
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;

    /// The handle's own reference, from `create` until `destroy`.
    std::shared_ptr<void> self;
    const Birthplace birthplace;
};

template <class T, class... Arguments>
T* create(Arguments&&... arguments) {
    auto object = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    object->self = object;
    return object.get();
}

template <class T>
bool stayed_in_parent(const T* object) {
    return !T::kSurvivesFork && object != nullptr && object->birthplace.is_inherited();
}

/// Throws `Refusal` if the handle is null, or did not survive a fork.
template <class T, class Handle>
T& as(Handle* handle) {
    if (handle == nullptr) {
        throw Refusal(ze::Result::NullHandle, "A required handle is null.");
    }
    if (stayed_in_parent(static_cast<T*>(handle))) {
        throw Refusal(ze::Result::DeviceLost, Birthplace::inherited_error());
    }
    return *static_cast<T*>(handle);
}

template <class T>
std::shared_ptr<T> share(T& object) {
    return {object.self, &object};
}

template <class T, class Handle>
ze::Result destroy(Handle* handle) {
    if (stayed_in_parent(static_cast<T*>(handle))) {
        return ze::Result::Success;
    }
    return guarded([&] { const auto last_owner = std::move(as<T>(handle).self); });
}

}  // namespace opennpu::virtual_npu

// The entry points are declared in `ze`, and reach the virtual NPU by these names.
namespace opennpu::ze {
namespace npu = virtual_npu;
using npu::as;
}  // namespace opennpu::ze
