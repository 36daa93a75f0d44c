// opennpu_bench FOLDER JSON [GROUP...] [--any-speed]. `make bench` fills the folder and runs it.
#include <iostream>

#include "measure.hpp"
#include "os/files.hpp"
#include "os/output_files.hpp"

int main(int count, char** arguments) try {
    using namespace opennpu::bench;  // NOLINT(google-build-using-namespace)
    const Words words(arguments + 1, arguments + count);
    Words rest(words.begin() + std::min(count - 1, 2), words.end());
    if (words.at(0) == "--child") {
        const std::map<std::string, void (*)(const Words&)> children{
            {"loading", loading_child}, {"python", python_child}, {"engine", engine_child}, {"growth", growth_child}};
        children.at(words.at(1))(rest);
        return 0;
    }
    const std::map<std::string, void (*)(Bench&)> groups{{"host", host_costs},   {"loading", loading},
                                                         {"engine", engine},     {"growth", growth},
                                                         {"compiler", compiler}, {"language", language}};
    const bool holds_targets = std::erase(rest, "--any-speed") == 0;
    Bench bench(words.at(0));
    for (const std::string& group : rest.empty() ? Words{"host", "loading", "engine", "growth"} : rest) {
        groups.at(group)(bench);
    }
    opennpu::write_file(words.at(1), [&](std::ostream& out) { out << opennpu::json_text(bench.rows) << '\n'; });
    return holds_targets && bench.has_clear_miss ? 1 : 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << "\nThe groups are host, loading, engine, growth, compiler, language and release.\n";
    return 2;
}
