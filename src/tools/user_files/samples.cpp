#include "tools/user_files/samples.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "os/files.hpp"
#include "tools/models/model_editing.hpp"
#include "tools/user_files/fitting.hpp"
#include "tools/user_files/npy.hpp"
#include "tools/user_files/zip_archive.hpp"

namespace opennpu {

ov::TensorVector read_sample(const std::filesystem::path& file, const std::vector<ov::Output<const ov::Node>>& inputs,
                             const cli::PictureFlags& pictures) {
    GivenInputs given = read_inputs({file.string()}, inputs, pictures);
    ov::TensorVector tensors;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        if (!given.tensors.contains(index)) {
            throw Error(fmt::format("The sample {} was refused.", quote(file.string())),
                        fmt::format("it has no array for the input {}.", quote(PortFinder(inputs).label(index))),
                        "save an .npz with an array for each input, or freeze that input.");
        }
        tensors.push_back(std::move(given.tensors[index]));
    }
    return tensors;
}

namespace {

std::map<std::size_t, ov::Tensor> read_expected(const std::filesystem::path& file,
                                                const std::vector<ov::Output<const ov::Node>>& outputs) {
    const PortFinder finder(outputs);
    std::map<std::size_t, ov::Tensor> arrays;
    const auto take = [&](std::size_t index, Bytes npy) {
        ov::Tensor array = parse_npy(npy);
        const auto shape = fitting_shape(outputs[index].get_partial_shape(), array.get_shape());
        if (!shape) {
            throw Error(fmt::format("its array for {} has the shape {}, and that output has {}.",
                                    quote(finder.label(index)), array.get_shape().to_string(),
                                    outputs[index].get_partial_shape().to_string()));
        }
        array.set_shape(*shape);
        arrays[index] = array;
    };
    const SharedBytes mapped = map_file(file, "The expected result");
    try {
        if (!as_text(mapped.bytes).starts_with(ZipArchive::kMagic)) {
            if (outputs.size() != 1) {
                throw Error("it is one array, and the model has several outputs.");
            }
            take(0, mapped.bytes);
            return arrays;
        }
        const ZipArchive archive(file);
        for (const auto& [file_name, member] : archive.members()) {
            const NamedArray array = port_of_array(file_name, finder, outputs.size());
            take(array.port ? *array.port : finder.index_of(array.name), as_bytes(archive.read(member)));
        }
        return !arrays.empty() ? arrays : throw Error("it has no arrays.");
    } catch (const Error& error) {
        throw Error(fmt::format("The expected result {} was refused.", quote(file.string())), error.reason(),
                    "save an .npz with an array for each output that is to be compared, by the output's name.");
    }
}

}  // namespace

std::map<std::size_t, ov::Tensor> ExpectedResults::read(const std::filesystem::path& sample,
                                                        const std::vector<ov::Output<const ov::Node>>& outputs) {
    const std::filesystem::path file = expected_file_of(sample, folder_);
    std::map<std::size_t, ov::Tensor> arrays = read_expected(file, outputs);
    const PortFinder finder(outputs);
    std::string names;
    for (const auto& [index, array] : arrays) {
        names += (names.empty() ? "" : ", ") + finder.label(index);
    }
    if (first_file_.empty()) {
        std::tie(first_file_, first_names_) = std::tie(file, names);
    }
    if (names != first_names_) {
        throw Error(
            fmt::format("The expected result {} was refused.", quote(file.string())),
            fmt::format("it has {}, and {} has {}.", names, quote(first_file_.filename().string()), first_names_),
            "save the same outputs for each sample.");
    }
    return arrays;
}

}  // namespace opennpu
