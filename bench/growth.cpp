// How costs grow. Here "ours" is the large case, and the peer is the small one.
#include <fstream>
#include <thread>

#include "compat/built_in_profiles.hpp"
#include "measure.hpp"
#include "tools/check.hpp"
#include "tools/inspect.hpp"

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
        std::generate(candidates.begin(), candidates.end(),
                      [&] { return Candidate::from_file(blob, /*verify=*/false); });
        json_text(check_all(candidates, machines));
    };
}

/// Each thread makes the same number of reads, so the time stays the same if they do not wait for each other.
Work reads_on_threads(std::size_t count, const Work& read) {
    return [count, read] {
        std::vector<std::jthread> threads(count);
        for (std::jthread& thread : threads) {
            thread = std::jthread([&] {
                for (int call = 0; call < 20'000; ++call) {
                    read();
                }
            });
        }
    };
}

}  // namespace

/// Takes the profile, the size in MiB and the blob to write.
void growth_child(const Words& words) {
    ov::Core core = make_core(PluginChoice::OpenNpu, words.at(0));
    const auto model = model_of_size(std::stoul(words.at(1)) << 20U);
    report_to_parent([&] {
        export_to(words.at(2), core.compile_model(model, "NPU"));
        std::ifstream blob(words[2], std::ios::binary);
        core.import_model(blob, "NPU");
    });
}

void growth(Bench& bench) {
    const std::string large = bench.folder / "large.blob";
    const std::string small = bench.folder / "small.blob";
    bench.compare_processes("Compile, export and import of 2 GiB, against 200 MiB", 12, kNoTarget,
                            {"growth", bench.idle_profile, "2048", large}, {"growth", bench.idle_profile, "200", small},
                            3);
    ov::Core core = bench.our_core();
    export_to(small, core.compile_model(model_of_size(std::size_t{2} << 20U), "NPU"));
    const Profile machine = load_profile("lunar-lake");
    const auto inspect = [](const std::string& blob) { return [blob] { inspect_blob(blob, /*verify=*/false); }; };
    const auto check = [&](const std::string& blob) {
        return [&, blob] { Candidate::from_file(blob, /*verify=*/false).judge_on(machine); };
    };
    bench.compare("`inspect` of 2 GiB, against 2 MiB", 2, inspect(large), inspect(small));
    bench.compare("`check` of 2 GiB, against 2 MiB", 2, check(large), check(small));
    bench.compare("`check` of 1,000 blobs on 50 profiles, against 100", 12, check_many(small, 1000),
                  check_many(small, 100), 7);
    const Work read = [&] { core.get_property("NPU", "PERFORMANCE_HINT"); };
    bench.compare("`get_property` on each of two threads, against one thread; 2 would be no overlap", kNoTarget,
                  reads_on_threads(2, read), reads_on_threads(1, read));
}

}  // namespace opennpu::bench
