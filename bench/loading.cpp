// Start-up and large imports, each in a new process.
#include <fstream>
#include <numeric>

#include "core/sources/virtual_source.hpp"
#include "measure.hpp"

namespace opennpu::bench {
namespace {

void read_every_byte(const ov::Tensor& blob) {
    const auto* words = static_cast<const std::uint64_t*>(blob.data());
    [[maybe_unused]] const volatile std::uint64_t sum =
        std::accumulate(words, words + blob.get_byte_size() / 8, std::uint64_t{0});
}

}  // namespace

/// Takes the plugin, the profile, the work and the blob.
void loading_child(const Words& words) {
    const bool is_intel = words.at(0) == "intel";
    const std::string& work = words.at(2);
    // For both plugins the driver's library is loaded before the clock starts.
    VirtualSource::choose_default(words.at(1));
    const std::string xml = is_intel ? intel_plugins_xml(words[1]) : our_plugins_xml();
    setenv("OPENNPU_VIRTUAL", words[1].c_str(), 1);  // NOLINT(concurrency-mt-unsafe): there is no thread yet.
    std::optional<ov::Core> core;
    const Work start = [&] { core.emplace(xml).get_property("NPU", ov::device::full_name); };
    if (work == "start") {
        report_to_parent(start);
        return;
    }
    start();
    ov::CompiledModel compiled;
    const ov::AnyMap unverified = is_intel ? ov::AnyMap() : ov::AnyMap{{"OPENNPU_VERIFY_BLOB", false}};
    report_to_parent([&] {
        if (work == "stream") {
            std::ifstream stream(words.at(3), std::ios::binary);
            compiled = core->import_model(stream, "NPU");
        } else if (work == "plain pass") {
            read_every_byte(ov::read_tensor_data(words.at(3)));
        } else {
            compiled = core->import_model(ov::read_tensor_data(words.at(3)), "NPU",
                                          work == "mapped" ? unverified : ov::AnyMap());
        }
    });
}

void loading(Bench& bench) {
    const std::string blob = bench.folder / "200.blob";
    export_to(blob, bench.our_core().compile_model(model_of_size(std::size_t{200} << 20U), "NPU"));
    const auto child = [&](const char* plugin, const char* work) {
        return Words{"loading", plugin, bench.idle_profile, work, blob};
    };
    bench.compare_processes("Core creation to first property", 0.7, std::nullopt, child("ours", "start"),
                            child("intel", "start"), 31);
    bench.compare_processes("Import of 200 MiB from a stream, verified", 0.8, 1.0, child("ours", "stream"),
                            child("intel", "stream"));
    bench.compare_processes("Import of 200 MiB mapped, not verified", 1.0, kNoTarget, child("ours", "mapped"),
                            child("intel", "mapped"), 31);
    bench.compare_processes("The same verified, against one plain pass over the bytes", kNoTarget, std::nullopt,
                            child("ours", "verified"), child("ours", "plain pass"));
}

}  // namespace opennpu::bench
