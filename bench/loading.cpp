// Start-up and large imports, each in a new process.
#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <limits>
#include <openvino/core/graph_util.hpp>

#include "base/error.hpp"
#include "level_zero/discovery/virtual_source.hpp"
#include "measure.hpp"
#include "tools/blobs/bundle_builder.hpp"

namespace opennpu::bench {
namespace {

constexpr std::size_t kWeightsMib = 200;

void import_in_child(ov::Core& core, const std::string& work, const std::string& file, const ov::AnyMap& options) {
    ov::CompiledModel compiled;
    const Work import = [&] {
        if (work.ends_with("cache")) {
            compiled = core.compile_model(file, "NPU", options);
        } else if (work == "mapped" || work == "unverified") {
            compiled = core.import_model(ov::read_tensor_data(file), "NPU", options);
        } else {
            std::ifstream stream(file, std::ios::binary);
            compiled = core.import_model(stream, "NPU", options);
        }
    };
    const auto held = [&] {
        return status_mib("RssAnon:") +
               static_cast<double>(core.get_property("NPU", "NPU_DEVICE_ALLOC_MEM_SIZE").as<std::uint64_t>()) /
                   (1U << 20U);
    };
    const double before = held();
    if (work.starts_with("held")) {
        report_to_parent(import, [&] { return held() - before; });
    } else {
        report_to_parent(import);
    }
}

/// The page cache keeps a file in pieces as large as the writes that made it, and small pieces read more slowly.
void cache_as_read_from_disk(const std::string& file) {
    const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
    close(descriptor);
    std::ifstream(file, std::ios::binary).ignore(std::numeric_limits<std::streamsize>::max());
}

}  // namespace

/// Becomes the Python that run.py has named, with these arguments.
void python_child(const Words& words) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): there is no thread yet.
    const char* python = std::getenv("OPENNPU_BENCH_PYTHON");
    Words own = words;
    own.insert(own.begin(), python != nullptr ? python : "python3");
    std::vector<char*> arguments(own.size() + 1);
    std::ranges::transform(own, arguments.begin(), [](std::string& word) { return word.data(); });
    execvp(arguments[0], arguments.data());
    throw Error("Python could not be started.", system_message(errno), "use `make bench`.");
}

/// Takes the plugin, the profile, the work, the file, and then keys and their values.
void loading_child(const Words& words) {
    const std::string& work = words.at(2);
    // For both plugins the driver's library is loaded before the clock starts.
    virtual_sources(words.at(1)).driver->loader();
    std::string xml = words.at(0) == "intel" ? "" : our_plugins_xml();
    if (xml.empty() && work == "start") {  // `intel_plugins_xml` would load Intel's plugin before the clock starts.
        virtual_sources(words[1]).driver->show_to_intels_plugin();
    } else if (xml.empty()) {
        xml = intel_plugins_xml(words[1]);
    }
    setenv("OPENNPU_VIRTUAL", words[1].c_str(), 1);  // NOLINT(concurrency-mt-unsafe): there is no thread yet.
    std::optional<ov::Core> core;
    const Work start = [&] { core.emplace(xml).get_property("NPU", ov::device::full_name); };
    if (work == "start") {
        report_to_parent(start);
        return;
    }
    start();
    if (work == "compile" || work == "weights") {
        // The compile's process holds the model too, so the peak counts it.
        report_to_parent([&] {
            const auto model = model_of_size(kWeightsMib << 20U);
            if (work == "compile") {
                core->compile_model(model, "NPU");
            }
        });
        return;
    }
    ov::AnyMap options;
    for (std::size_t key = 4; key < words.size(); key += 2) {
        options[words[key]] = words.at(key + 1);
    }
    import_in_child(*core, work, words.at(3), options);
}

void loading(Bench& bench) {
    const auto model = model_of_size(kWeightsMib << 20U);
    const std::string blob = bench.folder / "200.blob";
    const std::string ir = bench.folder / "200.xml";
    const std::string bundle = bench.folder / "200.bundle";
    const std::string without_pointers = bench.folder / "meteor-lake.json";
    std::ofstream(without_pointers) << R"({"base": "meteor-lake", "execute": false})";
    ov::save_model(model, ir, /*compress_to_fp16=*/false);
    BundleBuilder members;
    for (const std::string platform : {"3720", "4000", "5010", "5020"}) {
        export_to(blob + platform, bench.our_core().compile_model(model, "NPU", {{"NPU_PLATFORM", platform}}));
        members.add_file(blob + platform);
    }
    members.write(bundle);
    const std::string weightless = bench.folder / "200.weightless.blob";
    export_to(weightless, bench.our_core().compile_model(ir, "NPU", {{"ENABLE_WEIGHTLESS", true}}));
    sync();

    const auto ours = [&](const char* work, const std::string& file) {
        return Words{"loading", "ours", bench.idle_profile, work, file};
    };
    const auto intels = [](Words words) {
        words[1] = "intel";
        return words;
    };
    // A driver that computes reads all weights when it is given a payload. Deferred, it then does no more.
    const auto until_read = [&](const char* plugin, const char* work, const std::string& file) {
        return Words{"loading", plugin, "lunar-lake", work, file, "NPU_DEFER_WEIGHTS_LOAD", "YES"};
    };
    const auto cache_hit = [&](const char* plugin) {
        Words words = until_read(plugin, "cache", ir);
        words.insert(words.end(), {"CACHE_DIR", bench.folder / plugin});
        return words;
    };
    Words unverified = ours("unverified", blob + "4000");
    unverified.insert(unverified.end(), {"OPENNPU_VERIFY_BLOB", "NO"});
    const Words held{"loading", "ours", without_pointers, "held", blob + "3720"};
    const auto held_after_hit = [&](const std::string& plugin) {
        return Words{
            "loading", plugin, without_pointers, "held cache", ir, "CACHE_DIR", bench.folder / (plugin + "3720")};
    };
    Words held_weightless = ours("held", weightless);
    held_weightless.insert(held_weightless.end(), {"WEIGHTS_PATH", bench.folder / "200.bin"});

    bench.compare_processes("Core creation to first property", 0.7, std::nullopt, ours("start", ""),
                            intels(ours("start", "")), 31);
    bench.compare_processes("Cache hit of 200 MiB, until the driver has read it", 2.0, 1.1, cache_hit("ours"),
                            cache_hit("intel"));
    bench.compare_processes("Mapped import of 200 MiB, until the driver has read it", 1.3, 1.1,
                            until_read("ours", "mapped", blob + "4000"), until_read("intel", "mapped", blob + "4000"));
    bench.compare_processes("Mapped import of 200 MiB, not verified and not read", 1.0, std::nullopt, unverified,
                            intels(ours("unverified", blob + "4000")), 31);
    bench.compare_processes("Import of 200 MiB from a stream", 0.8, 1.0, ours("stream", blob + "4000"),
                            intels(ours("stream", blob + "4000")));
    bench.compare_processes("The same on Meteor Lake, and what stays held", kNoTarget, 1.05, held, intels(held), 7);
    bench.compare_processes("Cache hit on Meteor Lake, and what stays held", kNoTarget, 1.05, held_after_hit("ours"),
                            held_after_hit("intel"), 7);
    bench.compare_processes("Weightless import of 200 MiB, and what stays held", kNoTarget, 1.05, held_weightless,
                            intels(held_weightless), 7);
    cache_as_read_from_disk(bundle);
    cache_as_read_from_disk(blob + "4000");
    bench.compare_processes("One member of four, against that blob alone", 1.1, 1.1, ours("stream", bundle),
                            ours("stream", blob + "4000"));
    const auto in_python = [&](const char* plugin, const char* how) {
        return Words{"python", bench.folder / "python_loader.py", plugin, bench.idle_profile, how, bundle};
    };
    bench.compare_processes("opennpu.load of 200 MiB, against our plugin's mapped import", 1.2, std::nullopt,
                            in_python("opennpu", "load"), in_python("opennpu", "import"));
    bench.compare_processes("The same, with the loader under Intel's plugin", 1.2, std::nullopt,
                            in_python("intel", "load"), in_python("opennpu", "import"));
    bench.compare_processes("Compile of 200 MiB, against making its weights", kNoTarget, 2.2, ours("compile", ""),
                            ours("weights", ""), 5);
}

}  // namespace opennpu::bench
