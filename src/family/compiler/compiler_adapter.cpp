#include "family/compiler/compiler_adapter.hpp"

#include "core/base/text.hpp"

namespace opennpu {

void CompilerAdapter::set_listed_options(std::string_view names) {
    listed_.emplace();
    for (const std::string_view name : words(names)) {
        listed_->emplace(name);
    }
}

bool CompilerAdapter::accepts(std::string_view key) const {
    constexpr std::size_t kMostRemembered = 256;
    if (listed_->contains(key)) {
        return true;
    }
    // A real compiler builds itself anew for each question.
    const std::scoped_lock lock(answers_mutex_);
    if (const auto known = answers_.find(key); known != answers_.end()) {
        return known->second;
    }
    const bool answer = ask_about(std::string(key));
    if (answers_.size() < kMostRemembered) {
        answers_.emplace(key, answer);
    }
    return answer;
}

}  // namespace opennpu
