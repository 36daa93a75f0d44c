#include "measure.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ctime>
#include <fstream>

#include "base/error.hpp"
#include "os/files.hpp"
#include "small_models.hpp"

namespace opennpu::bench {
namespace {

double quantile(Samples samples, double fraction) {
    std::sort(samples.begin(), samples.end());
    return samples[std::lround(fraction * static_cast<double>(samples.size() - 1))];
}

/// The whole peak of the virtual NPU's engine, its libraries included. 0 if none was started.
double engine_peak_mib() {
    double peak = 0;
    for (const auto& entry : entries_of("/proc", "")) {
        std::ifstream stat(entry / "stat");
        std::array<std::string, 4> fields;  // The id, the name, the state and the parent.
        if (stat >> fields[0] >> fields[1] >> fields[2] >> fields[3] && fields[3] == std::to_string(getpid())) {
            peak += status_mib("VmHWM:", fields[0]);
        }
    }
    return peak;
}

std::pair<double, double> run_child(Words words, const std::filesystem::path& output) {
    words.insert(words.begin(), {"opennpu_bench", "--child"});
    std::vector<char*> arguments(words.size() + 1);
    std::transform(words.begin(), words.end(), arguments.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions{};
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child = 0;
    int status = posix_spawn(&child, "/proc/self/exe", &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    std::pair<double, double> result;
    if (status != 0 || waitpid(child, &status, 0) < 0 || status != 0 ||
        !(std::ifstream(output) >> result.first >> result.second)) {
        throw Error("A child of the benchmark failed.");
    }
    return result;
}

std::string ratio_text(double ratio) { return fmt::format("{:.{}f}", ratio, ratio < 0.1 ? 3 : 2); }

std::string amount(double value, std::string_view unit) {
    if (unit != "s") {
        return fmt::format("{:.1f} {}", value, unit);
    }
    return value < 1e-3 ? fmt::format("{:.3g} us", value * 1e6) : fmt::format("{:.4g} ms", value * 1e3);
}

}  // namespace

double status_mib(std::string_view field, const std::string& process) {
    std::ifstream status("/proc/" + process + "/status");
    std::string word;
    while (status >> word && word != field) {
    }
    double kib = 0;
    status >> kib;
    return kib / 1024;
}

double seconds_of(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Bench::Bench(std::filesystem::path work_folder) : folder(std::move(work_folder)), idle_profile(folder / "idle.json") {
    std::ofstream(idle_profile) << R"({"base": "lunar-lake", "execute": false})";
    fmt::print("| Work | Ours | Peer | Ratio | Its quartiles | Target |\n|---|---|---|---|---|---|\n");
}

void Bench::compare(const std::string& name, double target, const Work& ours, const Work& peer, int rounds,
                    std::optional<double> cpu_target) {
    constexpr double kBatchSeconds = 0.02;
    const auto time_one_call = [](const Work& work, int calls) {
        return seconds_of([&] {
                   for (int call = 0; call < calls; ++call) {
                       work();
                   }
               }) /
               calls;
    };
    const std::array<const Work*, 2> sides{&ours, &peer};
    std::array<int, 2> calls{};
    std::array<Samples, 2> samples;
    std::array<Samples, 2> cpu_samples;
    for (std::size_t side = 0; side < 2; ++side) {
        time_one_call(*sides.at(side), 2);
        calls.at(side) = 1 + static_cast<int>(kBatchSeconds / time_one_call(*sides.at(side), 2));
    }
    for (int turn = 0; turn < 2 * rounds; ++turn) {
        const std::size_t side = (turn + 1) / 2 % 2;  // Each goes first in every other round.
        const std::clock_t start = std::clock();
        samples.at(side).push_back(time_one_call(*sides.at(side), calls.at(side)));
        cpu_samples.at(side).push_back(static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / calls.at(side));
    }
    add(name, "s", target, samples[0], samples[1]);
    if (cpu_target) {
        add(name + ": processor time", "s", *cpu_target, cpu_samples[0], cpu_samples[1]);
    }
}

void Bench::compare_processes(const std::string& name, double target, std::optional<double> memory_target,
                              const Words& ours, const Words& peer, int rounds) {
    std::array<Samples, 2> times;
    std::array<Samples, 2> peaks;
    for (int turn = 0; turn < 2 * rounds; ++turn) {
        const std::size_t side = (turn + 1) / 2 % 2;
        const auto [time, peak] = run_child(side == 0 ? ours : peer, folder / "child.txt");
        times.at(side).push_back(time);
        peaks.at(side).push_back(peak);
    }
    add(name, "s", target, times[0], times[1]);
    if (memory_target) {
        add(name + ": memory", "MiB", *memory_target, peaks[0], peaks[1]);
    }
}

void Bench::add(const std::string& name, const char* unit, double target, const Samples& ours, const Samples& peer) {
    Samples ratios(ours.size());
    std::transform(ours.begin(), ours.end(), peer.begin(), ratios.begin(), std::divides<>());
    const double ratio = quantile(ratios, 0.5);
    const auto meets = [&](double value) {
        return target == kNoTarget || std::round(value * 100) <= std::round(target * 100);
    };
    const bool met = meets(ratio);
    has_clear_miss = has_clear_miss || !meets(quantile(ratios, 0.25));
    rows.push_back({{"work", name},
                    {"unit", unit},
                    {"ours", quantile(ours, 0.5)},
                    {"peer", quantile(peer, 0.5)},
                    {"ratio", ratio},
                    {"ratio_quartiles", {quantile(ratios, 0.25), quantile(ratios, 0.75)}},
                    {"target", target == kNoTarget ? Json() : Json(target)},
                    {"met", met}});
    fmt::print("| {} | {} | {} | {} | {} to {} | {}{} |\n", name, amount(quantile(ours, 0.5), unit),
               amount(quantile(peer, 0.5), unit), ratio_text(ratio), ratio_text(quantile(ratios, 0.25)),
               ratio_text(quantile(ratios, 0.75)), target == kNoTarget ? "" : fmt::format("{}", target),
               met ? "" : ", **missed**");
    static_cast<void>(std::fflush(stdout));
}

void report_to_parent(const Work& work, const std::function<double()>& held) {
    std::ofstream("/proc/self/clear_refs") << "5";  // Starts the peak afresh.
    const double before = status_mib("VmRSS:");
    const double time = seconds_of(work);
    fmt::print("{} {}\n", time, held ? held() : status_mib("VmHWM:") - before + engine_peak_mib());
}

std::shared_ptr<ov::Model> model_of_size(std::size_t bytes) {
    return testing::add_one({static_cast<std::int64_t>(bytes / sizeof(float))}, /*full_weights=*/true);
}

void export_to(const std::filesystem::path& file, ov::CompiledModel compiled) {
    std::ofstream stream(file, std::ios::binary);
    compiled.export_model(stream);
}

}  // namespace opennpu::bench
