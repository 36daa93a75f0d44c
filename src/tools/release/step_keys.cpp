#include "tools/release/step_keys.hpp"

#include <fmt/core.h>

#include "base/checksum.hpp"
#include "base/wire.hpp"
#include "intel_compiler/client/location.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "os/shared_library.hpp"
#include "tools/release/model_steps.hpp"
#include "tools/user_files/input_files.hpp"
#include "tools/user_files/sample_files.hpp"

namespace opennpu::cli {
namespace {

/// A file that is missing, or a folder, counts as that.
std::string key_of_files(const std::vector<std::filesystem::path>& files) {
    std::vector<std::string> keys;
    for (const std::filesystem::path& file : files) {
        std::error_code ignored;
        keys.push_back(std::filesystem::is_regular_file(file, ignored) ? key_of_file(file) : "");
    }
    return key_from(keys);
}

std::string key_of_source(const ManifestModel& model, const std::string& tools) {
    EditFlags edits = model.flags.edits;
    std::vector<std::filesystem::path> files = files_of_edits(edits);
    for (std::string& item : edits.frozen) {
        const std::size_t equals = item.rfind('=');
        const bool names_a_file = std::ranges::count(files, std::filesystem::path(item.substr(equals + 1))) != 0;
        item.resize(names_a_file ? equals : item.size());
    }
    if (std::filesystem::is_directory(model.flags.model)) {  // A TensorFlow model is a folder.
        const std::filesystem::recursive_directory_iterator inside(model.flags.model);
        std::ranges::copy(std::set<std::filesystem::path>(begin(inside), end(inside)), std::back_inserter(files));
    } else {
        std::ranges::copy(files_of_model(model.flags.model), std::back_inserter(files));
    }
    return key_from(
        {tools, wire::pack(edits), wire::pack(model.flags.split), model.config.text(), key_of_files(files)});
}

}  // namespace

std::string key_from(const std::vector<std::string>& parts) {
    return fmt::format("{:016x}", checksum(as_bytes(wire::pack(parts))));
}

std::string key_of_file(const std::filesystem::path& file) {
    std::ifstream stream = open_file(file, "The file");
    return key_from({std::to_string(Source(stream).checksum())});
}

std::string key_of_tools(const std::string& profile) {
    // Two builds of OpenNPU may share a version, so its libraries themselves count.
    std::vector<std::filesystem::path> libraries = entries_of(library_folder() / "families", "");
    libraries.push_back(library_folder() / "libopennpu_virtual.so");
    libraries.emplace_back(environment("OPENNPU_COMPILER_LIBRARY").value_or(""));
    std::vector parts{openvino_build(), profile.empty() ? "" : profile_text(load_profile(profile))};
    for (const CompilerLocation& compiler : find_intel_compilers()) {
        if (compiler.is_for_windows) {
            parts.push_back(compiler.identity);
        } else {
            std::ranges::copy(entries_of(compiler.path.parent_path(), "libopenvino_intel_npu_compiler"),
                              std::back_inserter(libraries));
        }
    }
    for (const char* variable : {"OPENNPU_REPAIR", "OPENNPU_SPLIT"}) {
        parts.push_back(environment(variable).value_or(""));
    }
    parts.push_back(key_of_files(libraries));
    return key_from(parts);
}

ModelKeys::ModelKeys(const ManifestModel& model, const std::string& tools) : source(key_of_source(model, tools)) {
    const std::string shapes = wire::pack(model.flags.several_shapes);
    std::vector of_samples{source, shapes, wire::pack(model.pictures)};
    for (const MetricLimit& limit : model.limits) {  // Each metric is measured whatever its limit's number is.
        of_samples.push_back(limit.output + " " + limit.kind->name);
    }
    for (const std::filesystem::path& sample : model.samples) {
        of_samples.push_back(sample.filename().string() + key_of_file(sample));
        of_samples.push_back(model.expected.empty() ? "" : key_of_file(expected_file_of(sample, model.expected)));
    }
    samples = key_from(of_samples);
    std::vector of_build{source, shapes};
    for (const std::string& platform : model.flags.platforms) {
        of_build.push_back(platform + model.text_of_properties(platform));
    }
    build = key_from(of_build);
}

}  // namespace opennpu::cli
