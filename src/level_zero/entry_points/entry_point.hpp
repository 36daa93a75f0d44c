// What the C entry points of the virtual driver and of our compiler libraries share. No exception leaves an entry
// point: `guarded` turns it into a code, and keeps its text in `last_error()` for the caller to fetch.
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

/// Stores the text of the exception that is being handled in `last_error()`, and returns its code. Call it only in a
/// catch block.
ze::Result record_current_exception() noexcept;

/// Runs the body of an entry point. A body that returns nothing succeeds unless it throws.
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

/// Throws `Refusal` if a pointer from the caller is null.
template <class T>
T& deref(T* pointer) {
    if (pointer == nullptr) {
        throw Refusal(ze::Result::NullPointer, "A required pointer is null.");
    }
    return *pointer;
}

/// Calls `visit` on each `Extension` that is chained to a descriptor. Throws `Refusal` for a chain that is longer than
/// Intel's driver follows (intel/linux-npu-driver, umd/level_zero_driver/include/nested_structs_handler.hpp).
template <class Extension, class Visit>
void for_each_chained(const void* next, Visit visit, std::uint32_t type = Extension::kType) {
    constexpr int kLongestChain = 20;
    int length = 0;
    for (const auto* link = static_cast<const ze::Link*>(next); link != nullptr;
         link = static_cast<const ze::Link*>(link->next)) {
        if (++length > kLongestChain) {
            throw Refusal(ze::Result::InvalidArgument, "More than 20 structures are chained.");
        }
        if (link->type == type) {
            // The chain is declared const, but the caller also chains structures for the driver to fill.
            visit(*static_cast<Extension*>(const_cast<void*>(static_cast<const void*>(link))));
        }
    }
}

/// Answers the pair of calls that Level Zero and VCL use for lists. With no destination or a count of 0, it reports how
/// many items there are. Otherwise it copies at most `*count` of them, and reports how many it copied.
template <class Count, class Item>
void answer(std::span<const std::type_identity_t<Item>> items, Count* count, Item* destination) {
    const std::size_t room = destination != nullptr ? deref(count) : 0;
    const std::size_t copied = std::min(room, items.size());
    deref(count) = static_cast<Count>(room == 0 ? items.size() : copied);
    std::copy_n(items.begin(), copied, destination);
}

/// `answer` for a text, whose size includes the terminator.
template <class Count>
void answer_text(const std::string& text, Count* size, char* destination) {
    answer(std::span(text.c_str(), text.size() + 1), size, destination);
}

}  // namespace opennpu
