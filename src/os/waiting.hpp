// Sleeping until another thread of this process changes a word. Unlike `std::atomic::wait`, it can time out, and a
// signal can end it.
#pragma once

#include <atomic>
#include <cstdint>

namespace opennpu {

/// Sleeps while `word` holds `value`, for at most `timeout_ns` of a steady clock. The largest timeout means for ever. A
/// signal whose handler lacks SA_RESTART ends the sleep too, so read `word` afterwards to learn whether it changed.
void sleep_while_equal(const std::atomic<std::uint32_t>& word, std::uint32_t value, std::uint64_t timeout_ns);

/// Wakes all threads that sleep on `word`. Call it after changing the word. It never blocks.
void wake_sleepers(const std::atomic<std::uint32_t>& word);

}  // namespace opennpu
