#include "tools/user_files/given_inputs.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/files.hpp"
#include "tools/accuracy/tensor_values.hpp"
#include "tools/user_files/fitting.hpp"
#include "tools/user_files/npy.hpp"
#include "tools/user_files/picture.hpp"
#include "tools/user_files/picture_input.hpp"
#include "tools/user_files/zip_archive.hpp"

namespace opennpu {
namespace {

/// Finds the "=" of "NAME=FILE". Returns `npos` for a plain "FILE", even one with a "=" in its name.
std::size_t end_of_name(const std::string& item) { return is_present(item) ? std::string::npos : item.find('='); }

class InputReader {
public:
    InputReader(const std::vector<ov::Output<const ov::Node>>& ports, const cli::PictureFlags& pictures)
        : ports_(ports), finder_(ports), pictures_(pictures) {}

    void read(const std::string& item) {
        const std::size_t equals = end_of_name(item);
        const std::filesystem::path path = file_of_input(item);
        const auto named =
            equals == std::string::npos ? std::nullopt : std::optional(finder_.index_of(item.substr(0, equals)));
        const SharedBytes file = map_file(path, "The input");
        const std::string subject = quote(path.string());
        try {
            if (as_text(file.bytes).starts_with(ZipArchive::kMagic)) {
                read_arrays(ZipArchive(path), named);
            } else if (is_picture(file.bytes)) {
                const std::size_t index = claim(named);
                PictureInput picture = picture_for(ports_[index], file.bytes, pictures_);
                given_.tensors[index] = std::move(picture.tensor);
                given_.notes.push_back(fmt::format("{} is {}.", subject, picture.treatment));
            } else {
                take_array(claim(named), file.bytes);
            }
        } catch (const Error& error) {
            throw Error(fmt::format("The file {} was refused.", subject), error.reason(),
                        error.hint().empty() ? "give a whole .npy or .npz of numbers, a PNG or a JPEG." : error.hint());
        }
    }

    /// An array that serves no input may be a label, or a misspelt name whose input would silently get seeded values.
    GivenInputs finish() {
        if (!unused_.empty() && given_.tensors.size() < ports_.size()) {
            const std::string missing = finder_.label(claim(std::nullopt));
            throw Error(fmt::format("The input {} has no value.", quote(missing)),
                        fmt::format("the array {} names no input.", quote(unused_[0])),
                        "name each array after its input, or write NAME=FILE.");
        }
        return std::move(given_);
    }

private:
    /// Returns the index of the input that the next value is for.
    std::size_t claim(std::optional<std::size_t> named) {
        while (!named && given_.tensors.contains(next_)) {
            ++next_;
        }
        const std::size_t index = named.value_or(next_);
        if (index >= ports_.size() || given_.tensors.contains(index)) {
            throw Error("its input already has a value, or no input is left.", {}, "write NAME=FILE for each.");
        }
        return index;
    }

    void take_array(std::size_t index, Bytes npy) {
        const ov::Tensor array = parse_npy(npy);
        try {
            given_.tensors[index] = array_for(ports_[index], array);
        } catch (const Error& error) {
            throw Error(fmt::format("for the input {}, {}", quote(finder_.label(index)), error.reason()), {},
                        error.hint());
        }
    }

    void read_arrays(const ZipArchive& archive, std::optional<std::size_t> named) {
        std::map<std::size_t, ZipArchive::Member> chosen;
        std::vector<std::string> others;
        for (const auto& [file_name, member] : archive.members()) {
            const auto [name, index] = port_of_array(file_name, finder_, ports_.size());
            if (named && (index == named || archive.members().size() == 1)) {
                chosen[*named] = member;
            } else if (!named && index) {
                chosen[*index] = member;
            } else {
                others.push_back(name);
            }
        }
        if (chosen.empty()) {
            throw Error(
                others.empty()
                    ? "it has no arrays."
                    : fmt::format("none of its arrays, such as {}, is named after the input.", quote(others[0])),
                {},
                fmt::format("name each array after its input, such as {}.", quote(finder_.label(named.value_or(0)))));
        }
        for (const auto& [index, member] : chosen) {
            take_array(claim(index), as_bytes(archive.read(member)));
        }
        if (!named) {
            unused_.insert(unused_.end(), others.begin(), others.end());
        }
    }

    const std::vector<ov::Output<const ov::Node>>& ports_;
    const PortFinder finder_;
    const cli::PictureFlags& pictures_;
    GivenInputs given_;
    std::vector<std::string> unused_;
    std::size_t next_ = 0;
};

}  // namespace

NamedArray port_of_array(const std::string& member, const PortFinder& finder, std::size_t ports) {
    const std::string name = member.substr(0, member.size() - (member.ends_with(".npy") ? 4 : 0));
    // numpy.savez calls the arrays that it gets without a keyword arr_0, arr_1 and so on.
    const auto position = name.starts_with("arr_") ? parse_integer<std::size_t>(name.substr(4)) : std::nullopt;
    const auto port = finder.find(name) ? finder.find(name) : position;
    return {name, port < ports ? port : std::nullopt};
}

ov::TensorVector with_seeded_inputs(const GivenInputs& given, const std::vector<ov::Output<const ov::Node>>& ports,
                                    std::uint64_t seed) {
    std::mt19937_64 random(seed);
    ov::TensorVector tensors;
    for (const auto& port : ports) {
        ov::Shape shape;
        for (const ov::Dimension& size : port.get_partial_shape()) {
            shape.push_back(size.get_max_length() >= 0 ? size.get_max_length()
                                                       : std::max<std::int64_t>(1, size.get_min_length()));
        }
        const auto found = given.tensors.find(tensors.size());
        tensors.push_back(found != given.tensors.end() ? found->second
                                                       : random_tensor(port.get_element_type(), shape, random));
    }
    return tensors;
}

std::filesystem::path file_of_input(const std::string& item) { return item.substr(end_of_name(item) + 1); }

GivenInputs read_inputs(const std::vector<std::string>& items, const std::vector<ov::Output<const ov::Node>>& ports,
                        const cli::PictureFlags& pictures) {
    if (ports.empty() && !items.empty()) {
        throw Error("--input was refused.", "the model has no inputs.", "leave it out.");
    }
    InputReader reader(ports, pictures);
    for (const std::string& item : items) {
        reader.read(item);
    }
    return reader.finish();
}

}  // namespace opennpu
