// How costs grow. Here "ours" is the large case, and the peer is the small one.
#include <fstream>
#include <openvino/op/relu.hpp>

#include "compat/built_in_profiles.hpp"
#include "measure.hpp"
#include "os/page_buffer.hpp"
#include "tools/blobs/check.hpp"
#include "tools/blobs/inspect.hpp"
#include "tools/models/model_editing.hpp"

namespace opennpu::bench {
namespace {

Work check_many(const std::filesystem::path& blob, std::size_t count) {
    std::vector<Profile> machines;
    for (const std::string& name : built_in_profile_names()) {
        machines.push_back(load_profile(name));
    }
    machines.resize(50);
    return [blob, count, machines] {
        std::vector<Candidate> candidates(count);
        std::generate(candidates.begin(), candidates.end(), [&] { return Candidate::from_file(blob, {}); });
        std::ofstream nowhere("/dev/null");
        write_check_json(nowhere, candidates, machines, Selection(candidates, machines));
    };
}

/// Looks for a dynamic batch in each of that many inputs, as every `compile` does.
Work seek_dynamic_batches(std::size_t count) {
    ov::ParameterVector inputs;
    ov::OutputVector outputs;
    while (inputs.size() < count) {
        inputs.push_back(std::make_shared<ov::op::v0::Parameter>(ov::element::f32, ov::Shape{1, 2}));
        outputs.emplace_back(std::make_shared<ov::op::v0::Relu>(inputs.back()));
    }
    return [model = std::make_shared<ov::Model>(outputs, inputs)] { set_model_batch(*model, 1); };
}

/// The memory and the file of a compile, an export and an import, with none of OpenNPU's work.
void move_bytes(std::size_t size, const std::string& file) {
    {
        const PageBuffer serialized(size);
        std::fill(serialized.bytes().begin(), serialized.bytes().end(), 1);
        std::ofstream(file, std::ios::binary) << as_text(PageBuffer::padded_copy(serialized.bytes()).bytes);
    }
    const PageBuffer imported(size);
    std::ifstream stream(file, std::ios::binary);
    Source(stream).read_into(0, imported.bytes());
}

}  // namespace

/// Takes the profile, the size in MiB and the blob to write. Without a profile it only moves the bytes.
void growth_child(const Words& words) {
    const std::size_t size = std::stoul(words.at(1)) << 20U;
    const auto model = model_of_size(size);
    std::filesystem::remove(words.at(2));  // Overwriting would wait for the last round's file to reach the disk.
    if (words.at(0).empty()) {
        report_to_parent([&] { move_bytes(size, words[2]); });
        return;
    }
    ov::Core core = make_core(PluginChoice::OpenNpu, words[0]);
    report_to_parent([&] {
        export_to(words.at(2), core.compile_model(model, "NPU"));
        std::ifstream blob(words[2], std::ios::binary);
        core.import_model(blob, "NPU");
    });
}

void growth(Bench& bench) {
    const std::string large = bench.folder / "large.blob";
    const std::string small = bench.folder / "small.blob";
    bench.compare_processes("Filling, writing and reading 2 GiB with no plugin, against 200 MiB", kNoTarget,
                            std::nullopt, {"growth", "", "2048", large}, {"growth", "", "200", small}, 5);
    bench.compare_processes("Compile, export and import of 2 GiB, against 200 MiB", 12, kNoTarget,
                            {"growth", bench.idle_profile, "2048", large}, {"growth", bench.idle_profile, "200", small},
                            5);
    ov::Core core = bench.our_core();
    export_to(small, core.compile_model(model_of_size(std::size_t{2} << 20U), "NPU"));
    const Profile machine = load_profile("lunar-lake");
    const auto inspect = [](const std::string& blob) { return [blob] { inspect_blob(blob, {}); }; };
    const auto check = [&](const std::string& blob) {
        return [&, blob] { Candidate::from_file(blob, {}).on(machine); };
    };
    bench.compare("`inspect` of 2 GiB, against 2 MiB", 2, inspect(large), inspect(small));
    bench.compare("`check` of 2 GiB, against 2 MiB", 2, check(large), check(small));
    bench.compare("`check` of 1,000 blobs on 50 profiles, against 100", 12, check_many(small, 1000),
                  check_many(small, 100), 7);
    bench.compare("Finding the batch of 3,000 inputs, against 300", 12, seek_dynamic_batches(3000),
                  seek_dynamic_batches(300), 7);
}

}  // namespace opennpu::bench
