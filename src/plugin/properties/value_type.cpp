#include "plugin/properties/value_type.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace opennpu {

std::string alternatives(std::vector<std::string_view> words) {
    const std::string_view last = words.back();
    words.pop_back();
    return words.empty() ? std::string(last) : fmt::format("{} or {}", join(words, ", "), last);
}

}  // namespace opennpu
