#include "formats/requirements.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace opennpu {
namespace {

struct Item {
    std::string_view name;
    /// The value of a list includes its brackets.
    std::string_view value;
    bool optional = false;
};

[[noreturn]] void refuse_requirements(const std::string& why) {
    throw Error("The requirements are malformed.", why, "pass the text of RUNTIME_REQUIREMENTS unchanged.");
}

// The characters that may start a name or a value, and those that may follow.
constexpr std::string_view kNameStart = "abcdefghijklmnopqrstuvwxyz";
constexpr std::string_view kNameRest = "abcdefghijklmnopqrstuvwxyz0123456789_";
constexpr std::string_view kValueStart = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
constexpr std::string_view kValueRest = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";

/// Checks the grammar, and collects the items that are not inside a list.
class ItemParser {
public:
    static std::vector<Item> parse(std::string_view text) {
        constexpr std::size_t kLongest = 2 * kLongestDescriptor;
        if (text.size() > kLongest) {
            refuse_requirements(fmt::format("they have {} characters, and the limit is {}.", text.size(), kLongest));
        }
        ItemParser parser(text);
        parser.sequence({});
        if (parser.at_ != text.size()) {
            parser.expected("\";\" or the end");
        }
        return std::move(parser.items_);
    }

private:
    struct Place {
        std::size_t depth = 0;
        bool in_list = false;
        bool optional = false;
    };

    explicit ItemParser(std::string_view text) : text_(text) {}

    void sequence(Place place) {
        if (place.depth > kDeepestRequirements) {
            refuse_requirements(fmt::format("they nest deeper than the limit of {}.", kDeepestRequirements));
        }
        do {
            if (take("{")) {
                sequence({place.depth + 1, place.in_list, true});
                require("}");
            } else {
                item(place);
            }
        } while (take(";"));
    }

    void item(Place place) {
        const std::string_view name = word(kNameStart, kNameRest, "a lower-case name");
        require("=");
        const std::size_t start = at_;
        if (take("[")) {
            do {
                sequence({place.depth + 1, true, place.optional});
            } while (take("|"));
            require("]");
        } else if (name != "batch" || place.depth > 0 || !take("-1")) {  // Intel's plugin writes a dynamic batch so.
            word(kValueStart, kValueRest, "a value of digits and capitals");
        }
        if (!place.in_list) {
            items_.push_back({name, text_.substr(start, at_ - start), place.optional});
        }
    }

    std::string_view word(std::string_view first, std::string_view rest, std::string_view what) {
        const std::size_t start = at_;
        if (at_ == text_.size() || first.find(text_[at_]) == std::string_view::npos) {
            expected(what);
        }
        at_ = std::min(text_.find_first_not_of(rest, at_), text_.size());
        return text_.substr(start, at_ - start);
    }

    bool take(std::string_view token) {
        const bool found = text_.substr(at_).starts_with(token);
        at_ += found ? token.size() : 0;
        return found;
    }

    void require(std::string_view token) {
        if (!take(token)) {
            expected(quote(token));
        }
    }

    [[noreturn]] void expected(std::string_view what) const {
        refuse_requirements(fmt::format("character {} should be {}, but {}.", at_ + 1, what,
                                        at_ == text_.size() ? "the text ends" : "is " + quote(text_.substr(at_, 1))));
    }

    std::string_view text_;
    std::size_t at_ = 0;
    std::vector<Item> items_;
};

/// The items that count, which are those outside optional groups. Throws `Error` if a name is given twice.
std::vector<Item> binding_items(std::string_view text) {
    std::vector<Item> items = ItemParser::parse(text);
    std::ranges::sort(items, {}, &Item::name);
    if (const auto twin = std::ranges::adjacent_find(items, {}, &Item::name); twin != items.end()) {
        refuse_requirements(fmt::format("{} is given twice.", quote(twin->name)));
    }
    std::erase_if(items, [](const Item& item) { return item.optional; });
    return items;
}

template <class T>
T valid(const std::optional<T>& value, const Item& item) {
    if (!value) {
        refuse_requirements(fmt::format("{} is not a value of {}.", quote(item.value), quote(item.name)));
    }
    return *value;
}

Version required_version(const std::vector<Item>& items, std::string_view name, std::size_t parts) {
    const auto found = std::ranges::find(items, name, &Item::name);
    if (found == items.end()) {
        refuse_requirements(fmt::format("{} is missing.", quote(name)));
    }
    return valid(Version::parse(found->value, parts), *found);
}

}  // namespace

Descriptor Descriptor::parse(std::string_view text) {
    Descriptor descriptor;
    for (const Item& item : binding_items(text)) {
        if (item.name == "compiler") {
            descriptor.compiler = Version::parse(item.value, 2);  // Never compared, so any value will do.
        } else if (item.name == "npu") {
            descriptor.platform = item.value;
        } else if (item.name == "t") {
            descriptor.tiles = valid(parse_integer<std::uint32_t>(item.value), item);
        } else if (item.name == "elf") {
            descriptor.elf = valid(Version::parse(item.value, 3), item);
        } else if (item.name == "mi") {
            descriptor.mapped_inference = valid(Version::parse(item.value, 3), item);
        } else if (item.name == "virtual" && item.value == "1") {
            descriptor.is_virtual = true;
        } else {
            descriptor.unknown_keys.emplace_back(item.name);
        }
    }
    if (descriptor.platform.empty()) {
        refuse_requirements("the descriptor names no platform.");
    }
    return descriptor;
}

std::string Descriptor::text() const {
    std::string text = compiler ? fmt::format("compiler={};", compiler->short_text()) : "";
    text += "npu=" + platform;
    text += tiles ? fmt::format(";t={}", *tiles) : "";
    text += elf ? ";elf=" + elf->text() : "";
    text += mapped_inference ? ";mi=" + mapped_inference->text() : "";
    return is_virtual ? text + ";virtual=1" : text;
}

Requirements Requirements::parse(std::string_view text) {
    const std::vector<Item> items = binding_items(trim(text));
    Requirements found{.metadata = required_version(items, "meta", 2)};
    if (found.metadata < kOldestMetadata || found.metadata > kNewestMetadata) {
        throw Error(ErrorKind::UnsupportedFormat, "The requirements are in a format that is not supported.",
                    fmt::format("they have version {}, and OpenNPU reads {} to {}.", found.metadata.short_text(),
                                kOldestMetadata.short_text(), kNewestMetadata.short_text()),
                    "compile the model again.");
    }
    found.openvino = required_version(items, "ov", 3);
    for (const Item& item : items) {
        // A key that is newer than `meta` is allowed, and ignored.
        const auto is = [&](std::string_view name, Version since) {
            return item.name == name && found.metadata >= since;
        };
        const auto require = [&](bool is_sound) { return valid(is_sound ? std::optional(true) : std::nullopt, item); };
        if (is("ws_inits", {2, 1})) {
            found.needs_weights = require(item.value == "1");
        } else if (is("batch", {2, 2})) {  // Like Intel's plugin, this ignores what follows the digits.
            require(std::from_chars(item.value.begin(), item.value.end(), found.batch).ptr != item.value.begin());
        } else if (is("desc", kWrittenMetadata)) {
            require(item.value.starts_with('['));
            found.descriptor = item.value.substr(1, item.value.size() - 2);
        } else if (!has_word("meta ov ws_inits batch desc", item.name)) {
            refuse_requirements(fmt::format("{} is not a known key.", quote(item.name)));
        }
    }
    return found;
}

Requirements Requirements::of(const Metadata& blob, std::string descriptor, Version openvino) {
    return {.openvino = openvino,
            .needs_weights = !blob.init_sizes.empty(),
            .batch = blob.batch,
            .descriptor = std::move(descriptor)};
}

std::string Requirements::text() const {
    std::string text = fmt::format("meta={};ov={}", metadata.short_text(), openvino.text());
    text += needs_weights ? ";ws_inits=1" : "";
    text += batch > 0 ? fmt::format(";batch={}", batch) : "";  // The grammar has no word for a dynamic batch.
    return descriptor.empty() ? text : fmt::format("{};desc=[{}]", text, descriptor);
}

}  // namespace opennpu
