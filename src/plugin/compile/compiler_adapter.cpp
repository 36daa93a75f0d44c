#include "plugin/compile/compiler_adapter.hpp"

#include "base/text.hpp"

namespace opennpu {

void CompilerAdapter::set_listed_options(std::string_view names) {
    const std::vector<std::string_view> each = words(names);
    listed_.emplace(each.begin(), each.end());
}

std::vector<std::string> CompilerAdapter::listed_options() const {
    return listed_ ? std::vector(listed_->begin(), listed_->end()) : std::vector<std::string>();
}

bool CompilerAdapter::accepts(std::string_view key) const { return listed_->contains(key) || answer_to(key, nullptr); }

bool CompilerAdapter::answer_to(std::string_view key, const char* value) const {
    constexpr std::size_t kMostRemembered = 256;
    const std::pair<std::string, std::string> question(key, value != nullptr ? value : "");
    // Intel's compiler starts anew for each question. The lock is held meanwhile, so that no question is asked twice.
    const std::scoped_lock lock(answers_mutex_);
    if (const auto known = answers_.find(question); known != answers_.end()) {
        return known->second;
    }
    const bool answer = ask_about(question.first, value);
    if (answers_.size() < kMostRemembered) {
        answers_.emplace(question, answer);
    }
    return answer;
}

}  // namespace opennpu
