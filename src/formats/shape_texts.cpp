#include "formats/shape_texts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace opennpu {

ShapeTexts ShapeTexts::parse(std::string_view text) {
    text = trim(text);
    const std::string bracketed =
        text.find('[') == std::string_view::npos && !text.empty() ? fmt::format("[{}]", text) : std::string(text);
    ShapeTexts given;
    for (std::string_view item : split(bracketed, ']')) {
        item = trim(item);
        item.remove_prefix(item.starts_with(',') ? 1 : 0);
        const std::size_t open = item.rfind('[');
        if (item.empty()) {
            continue;
        }
        if (open == std::string_view::npos || !bracketed.ends_with(']')) {
            throw Error(fmt::format("The shapes {} were refused.", quote(text)), "a bracket is missing.",
                        "write a[1,3],b[1,4].");
        }
        std::string sizes(item.substr(open + 1));
        std::ranges::replace(sizes, 'x', ',');
        std::vector<std::string_view> each = split(sizes, ',');
        std::ranges::transform(each, each.begin(), trim);
        const std::string shape = "[" + join(each, ",") + "]";
        if (const std::string_view name = trim(item.substr(0, open)); !name.empty()) {
            given.named[std::string(name)] = shape;
        } else if (!given.for_the_rest) {
            given.for_the_rest = shape;
        } else {
            given.has_more_unnamed = true;
        }
    }
    return given;
}

bool ShapeTexts::describe(const std::vector<Port>& inputs) const {
    std::set<std::string_view> found;
    for (const Port& input : inputs) {
        std::vector<std::string> names = input.tensor_names;
        names.insert(names.end(), {input.name, input.node_name});
        std::optional<std::string> wanted = for_the_rest;
        for (const std::string& name : names) {
            if (const auto given = named.find(name); given != named.end()) {
                found.insert(given->first);
                wanted = given->second;
            }
        }
        if (wanted && *wanted != input.shape_text()) {
            return false;
        }
    }
    return found.size() == named.size();
}

std::string shapes_text(const std::vector<Port>& inputs) {
    const auto is_like_first = [&](const Port& input) { return input.shape == inputs[0].shape; };
    if (!inputs.empty() && std::ranges::all_of(inputs, is_like_first)) {
        return inputs[0].shape_text();
    }
    std::vector<std::string> items;
    items.reserve(inputs.size());
    for (const Port& input : inputs) {
        items.push_back(input.label() + input.shape_text());
    }
    return join(items, ",");
}

std::size_t choose_shape(const std::vector<std::vector<Port>>& shapes, std::string_view wanted) {
    // A shape as it is listed always serves, even if a bracket in an input's name would mislead the parser.
    if (const auto listed = std::ranges::find(shapes, wanted, shapes_text); listed != shapes.end()) {
        return listed - shapes.begin();
    }
    const ShapeTexts given = ShapeTexts::parse(wanted);
    const auto is_described = [&](const std::vector<Port>& inputs) { return given.describe(inputs); };
    const auto count = std::ranges::count_if(shapes, is_described);
    if (count == 1) {
        return std::ranges::find_if(shapes, is_described) - shapes.begin();
    }
    std::vector<std::string> list;
    list.reserve(shapes.size());
    for (const std::vector<Port>& inputs : shapes) {
        list.push_back(printable(shapes_text(inputs)));
    }
    throw Error(trim(wanted).empty()
                    ? "The bundle has several shapes, and none was chosen."
                    : fmt::format("The bundle has {} shape {}.", count == 0 ? "no" : "more than one", quote(wanted)),
                fmt::format("it has {}.", join(list, " and ")),
                "name one of those with OPENNPU_SHAPE, or on the command line with --shape.")
        .about("OPENNPU_SHAPE");
}

}  // namespace opennpu
