// SmolLM2 through GenAI. run.py has put what `make test-clients` installs into the folder.
#include <fstream>
#include <iterator>

#include "base/error.hpp"
#include "measure.hpp"
#include "os/command.hpp"

namespace opennpu::bench {
namespace {

struct Generation {
    Samples load;
    Samples token;
};

void generate(const Bench& bench, const std::string& model, const char* plugin, const char* device, Generation& times) {
    const std::filesystem::path tools = bench.folder / "genai/bin";
    const std::filesystem::path output = bench.folder / "tokens.txt";
    const Command command{
        tools / "opennpu",
        {"exec", "--virtual", "lunar-lake+f32", "--plugin", plugin, "--", std::filesystem::canonical(tools) / "python",
         bench.folder / "tokens.py", bench.folder / model, device, output}};
    if (!command.run()) {
        throw Error("GenAI failed.", {}, "run `make test-clients` first.");
    }
    std::ifstream figures(output);
    figures >> times.load.emplace_back();
    times.token.insert(times.token.end(), std::istream_iterator<double>(figures), {});
}

}  // namespace

void language(Bench& bench) {
    for (const auto& [weights, target] : {std::pair<std::string, double>("f16", 2.0), {"int4", 3.3}}) {
        Generation ours;
        Generation cpu;
        Generation intel;
        for (int round = 0; round < 2; ++round) {
            generate(bench, "smollm-" + weights, "opennpu", "NPU", ours);
            generate(bench, "smollm-" + weights, "opennpu", "CPU", cpu);
            generate(bench, "smollm-" + weights, "intel", "NPU", intel);
        }
        bench.add("SmolLM2 " + weights + ", a token, against the CPU plugin", "s", target, ours.token, cpu.token);
        bench.add("SmolLM2 " + weights + ", a token, against Intel's plugin", "s", 1.0, ours.token, intel.token);
        bench.add("SmolLM2 " + weights + ", loading, against Intel's plugin", "s", 1.0, ours.load, intel.load);
    }
}

}  // namespace opennpu::bench
