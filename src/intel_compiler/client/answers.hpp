// What Intel's compiler has answered before, kept on disk. It is only a cache: any file may be deleted at any time.
#pragma once

#include <optional>

#include "base/json.hpp"

namespace opennpu {

/// Returns the stored answer, or nothing if it is missing or damaged. `question` must name everything that the answer
/// depends on, the compiler included.
std::optional<Json> recall_answer(const std::string& question);
/// Stores an answer. It does nothing if the file cannot be written.
void remember_answer(const std::string& question, const Json& answer);
/// Deletes the stored answers, and leaves any other file in their folder alone.
void forget_answers();

}  // namespace opennpu
