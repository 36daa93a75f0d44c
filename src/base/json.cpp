#include "base/json.hpp"

#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <utf8/checked.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace opennpu {

/// Builds the document from the events of RapidJSON's reader, which takes trailing commas where nlohmann's does not.
class JsonDocument::JsonBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonBuilder> {
public:
    JsonBuilder(JsonDocument& document, std::string_view text, std::string_view subject)
        : document_(document), text_(text), subject_(subject) {}

    void parse() {
        // The reader's recursion is safe, because `open` ends it at the limit of nesting.
        constexpr unsigned kFlags = rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag |
                                    rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag;
        if (const std::size_t zero = text_.find('\0'); zero != std::string_view::npos) {
            refuse("it holds a zero byte.", zero);  // The reader would take it for the end of the text.
        }
        if (const auto result = rapidjson::Reader().Parse<kFlags>(stream_, *this); result.IsError()) {
            // The excerpt is escaped so that an invisible cause, such as a no-break space, can be seen.
            const std::string excerpt = json_text(shortened(text_.substr(result.Offset()), 24));
            refuse(fmt::format("{} The text there is {}.", GetParseError_En(result.Code()), excerpt), result.Offset());
        }
    }

    // NOLINTBEGIN(readability-identifier-naming): RapidJSON names these.
    bool Null() { return add(nullptr); }
    bool Bool(bool value) { return add(value); }
    bool String(const char* text, unsigned size, bool /*copy*/) { return add(checked({text, size})); }
    bool StartObject() { return open(Json::object()); }
    bool StartArray() { return open(Json::array()); }
    bool EndObject(unsigned size) { return EndArray(size); }

    bool EndArray(unsigned /*size*/) {
        open_.pop_back();
        return true;
    }

    bool RawNumber(const char* text, unsigned size, bool /*copy*/) {
        const std::string_view digits(text, size);
        const bool is_whole = digits.find_last_not_of('0') == digits.find('.');
        const Json number =
            Json::parse(digits.substr(0, is_whole ? digits.find('.') : size), nullptr, /*allow_exceptions=*/false);
        if (number.is_discarded()) {
            refuse("a number is too large.", stream_.Tell());
        }
        return add(number);
    }

    bool Key(const char* text, unsigned size, bool /*copy*/) {
        const std::string key = checked({text, size});
        auto& members = open_.back()->get_ref<Json::object_t&>();
        if (std::ranges::any_of(members, [&](const auto& member) { return equal_ignoring_case(member.first, key); })) {
            refuse(fmt::format("{} is given twice.", quote(key)), stream_.Tell());
        }
        if (members.size() == kMostKeys) {
            refuse(fmt::format("an object has more than the limit of {} keys.", kMostKeys), stream_.Tell());
        }
        document_.lines_.emplace(to_lower(key), line_at(stream_.Tell()));
        next_ = &members[key];
        return true;
    }
    // NOLINTEND(readability-identifier-naming)

private:
    bool add(Json value) {
        if (!open_.empty() && open_.back()->is_array()) {
            next_ = &open_.back()->emplace_back();
        }
        *next_ = std::move(value);
        return true;
    }

    bool open(Json container) {
        if (open_.size() == kDeepest) {
            refuse(fmt::format("it nests deeper than the limit of {}.", kDeepest), stream_.Tell());
        }
        add(std::move(container));
        open_.push_back(next_);
        return true;
    }

    std::string checked(std::string text) {
        if (!utf8::is_valid(text.begin(), text.end())) {
            refuse(fmt::format("{} is not UTF-8.", quote(text)), stream_.Tell());
        }
        return text;
    }

    /// Counts on from the last call, so `offset` must not decrease.
    std::size_t line_at(std::size_t offset) {
        for (; counted_ < offset; ++counted_) {
            line_ += text_[counted_] == '\n' ? 1 : 0;
        }
        return line_;
    }

    [[noreturn]] void refuse(const std::string& why, std::size_t offset) {
        const std::size_t column = offset - (text_.substr(0, offset).rfind('\n') + 1) + 1;
        throw Error(fmt::format("{} is not valid JSON.", subject_),
                    fmt::format("line {}, column {}: {}", line_at(offset), column, why), "correct the file.");
    }

    JsonDocument& document_;
    std::string_view text_;
    std::string_view subject_;
    std::size_t counted_ = 0;
    std::size_t line_ = 1;
    /// The reader decodes strings in place, so it works on a copy.
    std::string copy_{text_};
    rapidjson::InsituStringStream stream_{copy_.data()};
    /// The objects and lists that have begun and not ended, outermost first.
    std::vector<Json*> open_;
    /// Where the next value goes, unless it is an item of a list.
    Json* next_ = &document_.root_;
};

JsonDocument::JsonDocument(std::string_view text, const std::string& subject) {
    JsonBuilder(*this, text, subject).parse();
}

std::size_t JsonDocument::line_of(std::string_view key) const {
    const auto found = lines_.find(to_lower(key));
    return found != lines_.end() ? found->second : 1;
}

std::string json_text(const Json& value) {
    return value.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

}  // namespace opennpu
