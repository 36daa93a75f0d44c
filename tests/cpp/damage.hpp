// For tests that start from a good file and damage it.
#pragma once

#include "support.hpp"

namespace opennpu::testing {

/// `bytes` after one to three accidents: cut short, or with a few bytes changed, added or removed. New bytes come from
/// `letters`, or are any bytes if that is empty.
inline std::string damaged(std::string bytes, Dice& dice, std::string_view letters = {}) {
    for (std::size_t left = 1 + dice.below(3); left > 0; --left) {
        const std::size_t at = dice.below(bytes.size() + 1);
        const std::string added = dice.text(8, letters);
        const std::array<std::size_t, 5> removed{bytes.size(), 0, dice.below(8), added.size(), added.size()};
        bytes.replace(at, removed.at(dice.below(removed.size())), added);
    }
    return bytes;
}

/// Whether `action` throws `Error`. Any other exception, such as that of a huge allocation, fails the test.
template <class Action>
bool is_refused(Action action) {
    try {
        action();
        return false;
    } catch (const Error&) {
        return true;
    }
}

}  // namespace opennpu::testing
