#include "base/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace opennpu {

namespace {

/// Blanks out, in place, what the parser would refuse, and notes the keys. Malformed text is left to the parser.
class JsonScan {
public:
    explicit JsonScan(std::string_view written) : text(written) {
        while (at_ < text.size()) {
            step();
        }
    }

    std::string text;
    std::map<std::string, std::size_t> lines;

private:
    std::string_view rest() const { return std::string_view(text).substr(at_); }

    void pass(std::size_t size) {
        const std::string_view passed = rest().substr(0, size);
        if (passed.find('\0') != std::string_view::npos) {  // The parser would stop there.
            refuse("it holds a zero byte.");
        }
        line_ += std::count(passed.begin(), passed.end(), '\n');
        at_ += passed.size();
    }

    void step() {
        if (const std::size_t blank = leading_blank(rest()); blank > 0) {
            std::fill_n(&text[at_], blank > 1 ? blank : 0, ' ');
            pass(blank);
        } else if (rest().starts_with("//")) {
            pass(rest().find_first_of("\r\n"));
        } else if (rest().starts_with("```")) {  // The fence of a Markdown block that was pasted whole.
            std::fill_n(&text[at_], first_word(rest()).size(), ' ');
        } else if (rest().starts_with("/*")) {
            pass(std::min(rest().find("*/", 2), rest().size()) + 2);
        } else {
            token();
        }
    }

    void token() {
        const char first = text[at_];
        std::size_t size = 1;
        if (first == '"') {
            for (; size < rest().size() && rest()[size] != '"'; ++size) {
                size += rest()[size] == '\\' ? 1 : 0;
            }
            ++size;
        } else if (first == '.' && previous_.size() == 1 && is_zero_fraction()) {  // As a spreadsheet writes 5.
            std::fill_n(&text[at_], rest().find_first_not_of('0', 1), ' ');
        } else if (first == ':' && previous_.starts_with('"') && !open_.empty()) {
            add_key();
        } else if (first == '{' || first == '[') {
            if (open_.emplace_back(); open_.size() > JsonDocument::kDeepest) {
                refuse(fmt::format("it nests deeper than the limit of {}.", JsonDocument::kDeepest));
            }
        } else if ((first == '}' || first == ']') && !open_.empty()) {
            open_.pop_back();
            if (previous_ == "," && follows_value_) {
                text[previous_.data() - text.data()] = ' ';
            }
        }
        follows_value_ = previous_ != "{" && previous_ != "[";
        previous_ = rest().substr(0, size);
        pass(size);
    }

    bool is_zero_fraction() const {
        const std::size_t end = rest().find_first_not_of('0', 1);
        return end > 1 && end != std::string_view::npos && std::isalnum(static_cast<unsigned char>(rest()[end])) == 0;
    }

    void add_key() {
        const Json parsed = Json::parse(previous_, nullptr, /*allow_exceptions=*/false);
        const std::string key = parsed.is_string() ? parsed.get<std::string>() : std::string(previous_);
        if (!open_.back().insert(to_lower(key)).second) {
            refuse(fmt::format("{} is given twice.", quote(key)));
        }
        if (open_.back().size() > JsonDocument::kMostKeys) {
            refuse(fmt::format("an object has more than the limit of {} keys.", JsonDocument::kMostKeys));
        }
        lines.emplace(to_lower(key), line_);
    }

    [[noreturn]] void refuse(const std::string& why) const { throw Error(fmt::format("line {}: {}", line_, why)); }

    std::size_t at_ = 0;
    std::size_t line_ = 1;
    std::string_view previous_;
    bool follows_value_ = false;
    /// The keys of each object or list that is open.
    std::vector<std::set<std::string>> open_;
};

}  // namespace

JsonDocument::JsonDocument(std::string_view text, const std::string& subject) {
    const auto refusal = [&](const std::string& why) {
        return Error(subject + " is not valid JSON.", why, "correct the file.");
    };
    try {
        JsonScan scan(text);
        root_ = Json::parse(scan.text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
        lines_ = std::move(scan.lines);
    } catch (const Error& error) {
        throw refusal(error.summary());
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        throw refusal(printable(message.substr(message.find("] ") + 2, 400)) + ".");
    }
}

std::size_t JsonDocument::line_of(std::string_view key) const {
    const auto found = lines_.find(to_lower(key));
    return found != lines_.end() ? found->second : 1;
}

std::string json_text(const Json& value) {
    return value.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

}  // namespace opennpu
