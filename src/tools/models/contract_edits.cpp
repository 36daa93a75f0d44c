#include "tools/models/contract_edits.hpp"

#include <fmt/core.h>

#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "openvino/model/ports.hpp"
#include "os/files.hpp"
#include "repair/edits/new_ports.hpp"
#include "repair/edits/residual_scaling.hpp"
#include "tools/models/model_editing.hpp"
#include "tools/user_files/fitting.hpp"
#include "tools/user_files/input_files.hpp"
#include "tools/user_files/npy.hpp"

namespace opennpu {
namespace {

/// One item of --freeze. A name may hold an equals sign, and a value may not.
struct Freezing {
    explicit Freezing(const std::string& item) {
        const std::size_t equals = item.rfind('=');
        if (equals == std::string::npos) {
            throw Error(fmt::format("--freeze {} was refused.", quote(item)), "it is not a name and a value.",
                        "write it like sr=16000.");
        }
        name = trim(std::string_view(item).substr(0, equals));
        value = trim(std::string_view(item).substr(equals + 1));
    }

    bool names_a_file() const { return to_lower(value).ends_with(".npy"); }

    std::string name;
    std::string value;
};

std::vector<double> numbers_in(std::string text) {
    std::ranges::replace_if(
        text, [](char letter) { return letter == '[' || letter == ']' || letter == ','; }, ' ');
    std::vector<double> numbers;
    for (const std::string_view word : words(text)) {
        double number = equal_ignoring_case(word, "true") ? 1 : 0;
        const auto [end, failure] = std::from_chars(word.data(), word.data() + word.size(), number);
        if ((failure != std::errc() || end != word.data() + word.size()) && !has_word("false true", to_lower(word))) {
            throw Error(fmt::format("{} is not a number.", quote(word)), {},
                        "write a number, a list such as 0.6,1,0.8, or the name of an .npy file.");
        }
        numbers.push_back(number);
    }
    return numbers;
}

/// One number fills the input. Several give its values in order.
ov::Tensor frozen_value(const ov::Output<const ov::Node>& port, const Freezing& freezing) {
    if (freezing.names_a_file()) {
        return array_for(port, parse_npy(map_file(freezing.value, "The value").bytes));
    }
    std::vector<double> numbers = numbers_in(freezing.value);
    const ov::PartialShape& allowed = port.get_partial_shape();
    const ov::Shape listed = numbers.size() == 1 && allowed.compatible({}) ? ov::Shape() : ov::Shape{numbers.size()};
    if (allowed.is_dynamic() && !allowed.compatible(listed)) {
        throw Error(fmt::format("its shape {} is not fixed.", allowed.to_string()), {}, "give it one with --shape.");
    }
    const ov::Shape shape = allowed.is_static() ? allowed.to_shape() : listed;
    if (numbers.size() == 1) {
        numbers.resize(ov::shape_size(shape), numbers[0]);
    }
    if (numbers.size() != ov::shape_size(shape)) {
        throw Error(fmt::format("it has {} values, and {} were given.", ov::shape_size(shape), numbers.size()), {},
                    "give one for all, or one for each.");
    }
    return tensor_that_holds(port.get_element_type(), shape, numbers);
}

/// Whether an input has its last shape already. A shape without a name is not meant for an input of another rank.
bool is_settled(const ov::PartialShape& own, const std::string& name, const GivenShapes& given) {
    if (const auto named = given.named.find(name); named != given.named.end()) {
        return own.is_static() && own == named->second;
    }
    return own.is_static() && (!given.for_the_rest || given.for_the_rest->rank() != own.rank());
}

/// Freezes those of `pending` that the shapes which are `to_come` leave as they are, or all if that is null, and takes
/// them off the list.
void freeze(EditedModel& edited, std::vector<Freezing>& pending, const GivenShapes* to_come) {
    std::erase_if(pending, [&](const Freezing& freezing) {
        const auto inputs = std::as_const(*edited.model).inputs();
        const PortFinder finder(inputs);
        const auto index = to_come != nullptr ? finder.find(freezing.name) : finder.index_of(freezing.name);
        if (!index ||
            (to_come != nullptr && !is_settled(inputs[*index].get_partial_shape(), freezing.name, *to_come))) {
            return false;
        }
        ov::Tensor value;
        try {
            value = frozen_value(inputs[*index], freezing);
        } catch (const Error& error) {
            throw error.behind(
                fmt::format("The input {} cannot be frozen at {}.", quote(freezing.name), quote(freezing.value)));
        }
        repair::freeze_input(*edited.model, *index, value);
        edited.changes.push_back(
            fmt::format("The input {} is frozen at {}.", quote(freezing.name), printable(freezing.value)));
        return true;
    });
}

void cut(EditedModel& edited, GivenShapes& shapes, const cli::EditFlags& edits) {
    // The cut may drop an input that has been given a shape, from which the shapes at the cut then follow.
    GivenShapes of_old_inputs;
    const PortFinder finder(std::as_const(*edited.model).inputs());
    for (const auto& [name, shape] : shapes.named) {
        if (finder.find(name)) {
            of_old_inputs.named.emplace(name, shape);
        }
    }
    std::erase_if(shapes.named, [&](const auto& given) { return of_old_inputs.named.contains(given.first); });
    reshape_model(*edited.model, of_old_inputs);
    edited.model = repair::cut_model(*edited.model, edits.cuts, edits.ends);
    const PortFinder left(std::as_const(*edited.model).inputs());
    std::ranges::copy_if(of_old_inputs.named, std::inserter(shapes.named, shapes.named.end()),
                         [&](const auto& given) { return left.find(given.first).has_value(); });
    for (const std::string& name : edits.cuts) {
        edited.changes.push_back(fmt::format("The model starts at {}, which is now an input.", quote(name)));
    }
    for (const std::string& name : edits.ends) {
        edited.changes.push_back(fmt::format("The model ends at {}, which is now an output.", quote(name)));
    }
}

}  // namespace

EditedModel read_edited_model(const std::filesystem::path& path, std::string_view shapes, const cli::EditFlags& edits) {
    std::vector<Freezing> pending(edits.frozen.begin(), edits.frozen.end());
    GivenShapes given = GivenShapes::parse(shapes);
    EditedModel edited{read_model_file(path, {})};
    // A branch that freezing drops may not take the new shapes, so what can be frozen goes first.
    const std::vector<Freezing> all = pending;
    freeze(edited, pending, &given);
    for (const Freezing& freezing : all) {
        if (std::ranges::count(pending, freezing.name, &Freezing::name) == 0) {
            given.named.erase(freezing.name);
        }
    }
    if (!edits.cuts.empty() || !edits.ends.empty()) {
        cut(edited, given, edits);
    }
    reshape_model(*edited.model, given);
    freeze(edited, pending, nullptr);
    if (edits.scale != 0) {
        const std::size_t sums = repair::scale_residual_streams(*edited.model, edits.scale);
        edited.changes.push_back(fmt::format("The residual stream, of {} sums, is divided by {}.", sums, edits.scale));
    }
    return edited;
}

std::vector<std::filesystem::path> files_of_edits(const cli::EditFlags& edits) {
    std::vector<std::filesystem::path> files;
    for (const std::string& item : edits.frozen) {
        if (const Freezing freezing(item); freezing.names_a_file()) {
            files.emplace_back(freezing.value);
        }
    }
    return files;
}

}  // namespace opennpu
