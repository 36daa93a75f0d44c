// What Intel's compiler has answered before, kept on disk. It is only a cache: any file may be deleted at any time.
#pragma once

#include <optional>

#include "base/json.hpp"

namespace opennpu {

/// `question` names all that the answer rests on, the compiler included. Nothing if no sound answer is there.
std::optional<Json> recall_answer(const std::string& question);
/// Does nothing if it cannot write.
void remember_answer(const std::string& question, const Json& answer);
void forget_answers();

}  // namespace opennpu
