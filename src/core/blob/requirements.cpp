#include "core/blob/requirements.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/blob/metadata.hpp"

namespace opennpu {
namespace {

struct Item {
    std::string_view name;
    /// A list keeps its brackets.
    std::string_view value;
    bool optional = false;
};

[[noreturn]] void refuse_requirements(const std::string& why) {
    throw Error("The requirements are malformed.", why, "pass the text of RUNTIME_REQUIREMENTS unchanged.");
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool starts_name(char letter) { return letter >= 'a' && letter <= 'z'; }
bool continues_name(char letter) { return starts_name(letter) || is_digit(letter) || letter == '_'; }
bool starts_value(char letter) { return (letter >= 'A' && letter <= 'Z') || is_digit(letter); }
bool continues_value(char letter) { return starts_value(letter) || letter == '_' || letter == '.'; }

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

    explicit ItemParser(std::string_view text) : text_(text) { items_.reserve(8); }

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
        const std::string_view name = word<starts_name, continues_name>("a lower-case name");
        require("=");
        const std::size_t start = at_;
        if (take("[")) {
            do {
                sequence({place.depth + 1, true, place.optional});
            } while (take("|"));
            require("]");
        } else if (name != "batch" || place.depth > 0 || !take("-1")) {  // Intel's plugin writes a dynamic batch so.
            word<starts_value, continues_value>("a value of digits and capitals");
        }
        if (!place.in_list) {
            items_.push_back({name, text_.substr(start, at_ - start), place.optional});
        }
    }

    template <bool (*First)(char), bool (*Rest)(char)>
    std::string_view word(std::string_view what) {
        const std::size_t start = at_;
        if (at_ == text_.size() || !First(text_[at_])) {
            expected(what);
        }
        while (at_ < text_.size() && Rest(text_[at_])) {
            ++at_;
        }
        return text_.substr(start, at_ - start);
    }

    bool take(std::string_view token) {
        // The first letter nearly always decides, and costs no call.
        const bool found =
            at_ < text_.size() && text_[at_] == token[0] && (token.size() == 1 || text_.substr(at_).starts_with(token));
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

/// The items that count: each name once, and none from an optional group.
std::vector<Item> binding_items(std::string_view text) {
    std::vector<Item> items = ItemParser::parse(text);
    std::sort(items.begin(), items.end(), [](const Item& one, const Item& other) {
        return std::tuple(one.name.size(), one.name[0], one.name) <
               std::tuple(other.name.size(), other.name[0], other.name);
    });
    const auto twin = std::adjacent_find(items.begin(), items.end(),
                                         [](const Item& one, const Item& other) { return one.name == other.name; });
    if (twin != items.end()) {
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
    const auto found = std::find_if(items.begin(), items.end(), [&](const Item& item) { return item.name == name; });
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

std::string descriptor_in(std::string_view requirements) {
    const std::vector<Item> items = binding_items(requirements);
    const Version meta = required_version(items, "meta", 2);
    if (meta < kOldestMetadata || meta > kNewestMetadata) {
        throw Error("The requirements are in a format that is not supported.",
                    fmt::format("they have version {}, and OpenNPU reads {} to {}.", meta.short_text(),
                                kOldestMetadata.short_text(), kNewestMetadata.short_text()),
                    "compile the model again.");
    }
    required_version(items, "ov", 3);
    std::string_view descriptor;
    // A key that is newer than `meta` is allowed, and ignored.
    for (const Item& item : items) {
        bool well_formed = true;
        if (item.name == "ws_inits") {
            well_formed = meta < Version{2, 1} || item.value == "1";
        } else if (item.name == "batch") {
            well_formed = meta < Version{2, 2} || is_digit(item.value[0]) || item.value == "-1";
        } else if (item.name == "desc" && meta >= kWrittenMetadata) {
            well_formed = item.value.starts_with('[');
            descriptor = item.value.substr(1, item.value.size() - 2);
        } else if (item.name != "meta" && item.name != "ov" && item.name != "desc") {
            refuse_requirements(fmt::format("{} is not a known key.", quote(item.name)));
        }
        valid(well_formed ? std::optional(true) : std::nullopt, item);
    }
    return std::string(descriptor);
}

std::string requirements_text(std::string_view descriptor, std::int64_t batch, Version openvino) {
    std::string text = fmt::format("meta={};ov={}", kWrittenMetadata.short_text(), openvino.text());
    text += batch > 0 ? fmt::format(";batch={}", batch) : "";  // The grammar has no word for a dynamic batch.
    return descriptor.empty() ? text : fmt::format("{};desc=[{}]", text, descriptor);
}

}  // namespace opennpu
