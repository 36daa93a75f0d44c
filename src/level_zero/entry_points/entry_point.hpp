// What every C entry point of our driver and our compiler libraries shares: no exception leaves, and the reason is kept
// for the caller.
#pragma once

#include <algorithm>
#include <new>
#include <span>
#include <string>

#include "base/error.hpp"
#include "level_zero/declarations/level_zero.hpp"
#include "os/last_error.hpp"

namespace opennpu {

/// An error with the code that a driver returns for it.
class Refusal : public Error {
public:
    Refusal(ze::Result code, Error error) : Error(std::move(error)), code_(code) {}
    Refusal(ze::Result code, std::string summary) : Refusal(code, Error(std::move(summary))) {}

    ze::Result code() const { return code_; }

private:
    ze::Result code_;
};

/// Call it in a catch block.
ze::Result record_current_exception() noexcept;

template <class Body>
ze::Result guarded(Body body) noexcept {
    try {
        if constexpr (std::is_void_v<decltype(body())>) {
            body();
            return ze::Result::Success;
        } else {
            return body();
        }
    } catch (...) {
        return record_current_exception();
    }
}

template <class T>
T& deref(T* pointer) {
    if (pointer == nullptr) {
        throw Refusal(ze::Result::NullPointer, "A required pointer is null.");
    }
    return *pointer;
}

/// Calls `visit` on each `Extension` that is chained to a descriptor.
template <class Extension, class Visit>
void for_each_chained(const void* next, Visit visit, std::uint32_t type = Extension::kType) {
    for (const auto* link = static_cast<const ze::Link*>(next); link != nullptr;
         link = static_cast<const ze::Link*>(link->next)) {
        if (link->type == type) {
            // The same link carries structures that we read and structures that we fill.
            visit(*static_cast<Extension*>(const_cast<void*>(static_cast<const void*>(link))));
        }
    }
}

/// The usual pair of calls: the first asks for the count, the second fetches up to that many.
template <class Count, class Item>
void answer(std::span<const std::type_identity_t<Item>> items, Count* count, Item* destination) {
    if (destination == nullptr || deref(count) == 0 || *count > items.size()) {
        const bool wanted = destination != nullptr && *count != 0;
        deref(count) = static_cast<Count>(items.size());
        destination = wanted ? destination : nullptr;
    }
    if (destination != nullptr) {
        std::copy_n(items.begin(), *count, destination);
    }
}

/// The size includes the terminator.
template <class Count>
void answer_text(const std::string& text, Count* size, char* destination) {
    answer(std::span(text.c_str(), text.size() + 1), size, destination);
}

}  // namespace opennpu
