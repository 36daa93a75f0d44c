// The program `opennpu`: it parses the command line, runs one command, and turns an error into a message and an exit
// status. tools/terminal/commands.hpp says how to add a command.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/wire.hpp"
#include "intel_compiler/client/time_limit.hpp"
#include "openvino/releases/family_library.hpp"
#include "openvino/releases/installation.hpp"
#include "os/own_process.hpp"
#include "tools/terminal/commands.hpp"
#include "tools/terminal/terminal.hpp"

namespace opennpu::cli {
namespace {

using Words = std::vector<std::string>;

/// Loads the environment's OpenVINO, and runs a command of tools/models in the library for that OpenVINO's family.
template <class Flags>
int with_openvino(const Flags& flags) {
    if constexpr (kIsWindows) {
        throw needs_linux(Flags::kCommand);
    } else {
        const std::string packed = wire::pack(flags);
        const SharedLibrary library = open_with_openvino("commands", require_openvino());
        return library.require<decltype(opennpu_run_command)>("opennpu_run_command")(Flags::kCommand, packed.data(),
                                                                                     packed.size());
    }
}

/// Describes the commands to CLI11. An option belongs to the command that was added last.
struct Parser {
    /// Returns the flags for the options to fill in. Parsing ends by calling `action` with them, if the user chose it.
    template <class Flags, class Result>
    Flags& add(Result (*action)(const Flags&), const char* name, const char* summary, const std::string& examples) {
        const auto flags = std::make_shared<Flags>();
        command = root.add_subcommand(name, summary)->footer("Examples:\n" + examples);
        command->callback([this, action, flags] { status = action(*flags); });
        if constexpr (requires { flags->json; }) {
            flag("--json", flags->json, "Print JSON");
        }
        return *flags;
    }

    void flag(const char* names, bool& value, const char* help) const { command->add_flag(names, value, help); }

    template <class Value>
    CLI::Option* option(const char* names, Value& value, const char* placeholder, const char* help) {
        return command->add_option(names, value, help)->type_name(placeholder);
    }

    /// Adds an option that takes one value each time it is given, so that it does not swallow the words after it.
    CLI::Option* repeated(const char* names, Words& values, const char* placeholder, const char* help) {
        return option(names, values, placeholder, help)->allow_extra_args(false);
    }

    /// CLI11 would read `--virtual ""`, which asks for real hardware, as an option that was not given.
    void virtual_profile(std::optional<std::string>& profile) const {
        const auto choose = [&profile](const std::string& name) { profile = name; };
        command
            ->add_option_function<std::string>("--virtual", choose,
                                               "Use a virtual NPU: a name from `opennpu profiles`, or a file")
            ->type_name("PROFILE");
    }

    /// CLI11's own conversion would read 010 as 8, and name the type of C++ in its refusal.
    void seconds(const char* name, const std::function<void(std::uint32_t)>& take, const char* help) const {
        const auto parse = [name, take](const std::string& text) {
            const auto value = parse_integer<std::uint32_t>(trim(text));
            if (!value) {
                throw CLI::ValidationError(name, quote(text) + " is not a whole number of seconds.");
            }
            take(*value);
        };
        command->add_option_function<std::string>(name, parse, help)->type_name("SECONDS");
    }

    /// The limit goes into the environment, where either plugin and every child process finds it.
    void compile_timeout() const {
        seconds(
            "--timeout", [](std::uint32_t limit) { set_environment(kTimeoutVariable, std::to_string(limit)); },
            "Stop Intel's compiler if one compile takes longer; by default an hour, and 0 for no limit");
    }

    void edit_flags(EditFlags& edits) {
        repeated("--freeze", edits.frozen, "NAME=VALUE", "Make an input a constant: a number, a list, or an .npy file");
        repeated("--cut", edits.cuts, "TENSOR", "Keep what follows this tensor, which becomes an input");
        repeated("--end-at", edits.ends, "TENSOR", "Keep what leads to this tensor, which becomes an output");
        const auto scale = [&edits](std::int64_t factor) {
            if (!EditFlags::is_exact_scale(factor)) {
                throw CLI::ValidationError("--scale-activations", "only a power of two from 2 to 65536 is exact.");
            }
            edits.scale = static_cast<std::uint32_t>(factor);
        };
        command->add_flag_function(fmt::format("--scale-activations{{{}}}", EditFlags::kUsualScale), scale,
                                   "Divide a residual stream that overflows f16 by 16, or with =N by N");
    }

    void split_flag(bool& split) const {
        flag("--split", split, "Run what the compiler refuses on the CPU, before and after one graph on the NPU");
    }

    void scrutiny_flags(Scrutiny& scrutiny) const {
        flag("--verify", scrutiny.verify, "Read the whole payload, and compare its checksum");
        flag("--raw", scrutiny.expects_raw, "Take a file without metadata for a raw export");
    }

    void plugin_choice(PluginChoice& choice) const {
        const auto choose = [&choice](const std::string& name) {
            choice = name == "intel" ? PluginChoice::Intel : PluginChoice::OpenNpu;
        };
        command
            ->add_option_function<std::string>("--plugin", choose,
                                               "Whose plugin is NPU; the default is ours, and on Windows Intel's")
            ->check(CLI::IsMember({"opennpu", "intel"}))
            ->type_name("");
    }

    CLI::App root{"An open NPU plugin for OpenVINO, with a virtual NPU.", "opennpu"};
    CLI::App* command = nullptr;
    /// The exit status of the command, once one has run.
    std::optional<int> status;
};

void add_run(Parser& parser) {
    auto& flags = parser.add(with_openvino<RunFlags>, "run", "Compile a model or import a blob, infer once, and report",
                             "  opennpu run model.onnx --shape 1x128 --compare-cpu\n"
                             "  opennpu run model.onnx --samples samples --metric logits=top1:0.98 --per-layer\n"
                             "  opennpu run detector.onnx -i photo.jpg --scale 255\n"
                             "  opennpu run model.blob --virtual lunar-lake -i ids=ids.npy --save outputs");
    parser.option("model_or_blob", flags.file, "FILE", "An ONNX or IR model, or a blob")->required();
    parser.virtual_profile(flags.profile);
    parser.plugin_choice(flags.plugin);
    parser.option("--shape", flags.shapes, "SHAPES", "1x128 for every input, or a[1,3],b[1,8]");
    parser.edit_flags(flags.edits);
    parser.split_flag(flags.split);
    parser.repeated("-i,--input", flags.inputs, "[NAME=]FILE",
                    "A .npy, .npz, PNG or JPEG; inputs without one get seeded values");
    parser.option("--layout", flags.pictures.layout, "AXES", "Of an input that takes a picture, such as NCHW");
    parser.option("--mean", flags.pictures.mean, "X[,X,X]", "Subtract this from a picture's values of 0 to 255")
        ->delimiter(',')
        ->allow_extra_args(false);
    parser.option("--scale", flags.pictures.scale, "X[,X,X]", "Then divide them by this; 255 gives 0 to 1")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::PositiveNumber.description(""));
    parser.flag("--bgr", flags.pictures.is_bgr, "Put a picture's blue first, and not its red");
    parser.option("--seed", flags.seed, "N", "The seed of those values");
    parser.option("-c,--config", flags.config, "FILE", "Properties");
    parser.compile_timeout();
    parser.option("--weights", flags.weights, "FILE",
                  "The .bin or .onnx file that a weightless blob was compiled from");
    parser.option("--save", flags.save_folder, "FOLDER", "Write each output there as .npy");
    parser.flag("--compare-cpu", flags.compare, "Exit with 1 if an output differs from the CPU plugin's");
    parser.option("--reference", flags.reference, "MODEL", "The model that the CPU runs; needed for a blob");
    parser
        .option("--tolerance", flags.tolerance, "X",
                "The largest relative difference that matches; by default 0.03 to 0.1, or 0.001 with +f32")
        ->check(CLI::NonNegativeNumber.description(""));
    auto* samples = parser.option("--samples", flags.samples, "FOLDER", "Measure the accuracy on each .npz there");
    samples->excludes("--input", "--save");
    parser.option("--expect", flags.expected, "FOLDER", "Their results, by the same names; by default the CPU's")
        ->needs(samples);
    parser.repeated("--metric", flags.metrics, "[OUTPUT=]LIMIT",
                    "Such as cosine:0.99, top1:0.98, snr:40 or max_diff:0.01; exit with 1 past it");
    parser.flag("--per-layer", flags.per_layer, "Show each node's error, its headroom in f16, its unit and its time");
}

/// The flags are those of OpenVINO's src/plugins/intel_npu/tools/compile_tool/main.cpp, and then our own.
void add_compile(Parser& parser) {
    auto& flags = parser.add(
        with_openvino<CompileFlags>, "compile", "Write a blob. It takes compile_tool's flags, with one dash or two",
        "  opennpu compile -m model.onnx -d NPU -shape [1,128] -c npu.conf -o model.blob\n"
        "  opennpu compile -m model.onnx --platform 3720,4000,5010 --bundle --portable --weightless\n"
        "  opennpu compile -m model.onnx --virtual lunar-lake");
    parser.option("-m", flags.model, "MODEL", "An ONNX or IR model")->required();
    parser.option("-d", flags.device, "DEVICE", "NPU, NPU.4000 or HETERO:NPU,CPU");
    parser.option("-o", flags.output, "BLOB", "By default the model's name with .blob, in this folder");
    parser.option("-c", flags.config, "FILE", "Properties");
    const auto add_port_values = [&](PortValues& values, const std::string& suffix, const std::string& what) {
        parser.command->add_option("--i" + suffix, values.inputs, what + ", for all inputs");
        parser.command->add_option("--o" + suffix, values.outputs, what + ", for all outputs");
        parser.command->add_option("--io" + suffix, values.by_name, what + ", as name:value,name:value");
    };
    add_port_values(flags.tensor_types, "p", "The tensors' element type");
    add_port_values(flags.tensor_layouts, "l", "The tensors' layout");
    add_port_values(flags.model_layouts, "ml", "The model's own layout");
    parser.option("--shape", flags.shapes, "SHAPES", "[1,128] for every input, or a[1,3],b[1,8]");
    // Without a function of its own, CLI11 would take "[1,32]" for a list of two values.
    parser.command
        ->add_option_function<std::string>(
            "--shapes", [&flags](const std::string& shapes) { flags.several_shapes.push_back(shapes); },
            "As --shape, once for each shape that a bundle is to have")
        ->trigger_on_parse()
        ->type_name("SHAPES");
    parser.edit_flags(flags.edits);
    parser.split_flag(flags.split);
    parser.option("--override_model_batch_size", flags.batch, "N", "The batch of every input")
        ->check(CLI::PositiveNumber.description(""));
    parser.flag("--pc", flags.profile_layers, "Compile with PERF_COUNT");
    parser.option("--log_level", flags.log_level, "LEVEL", "Such as LOG_INFO");
    parser.flag("--raw_blob", flags.raw, "Write the payload without metadata");
    parser.flag("--weightless", flags.weightless, "Leave the weights out, as ENABLE_WEIGHTLESS does");
    parser.flag("--bundle", flags.bundle, "Write one file with the blobs of all targets");
    parser.flag("--portable", flags.portable, "A bundle with the model itself, for machines that no blob fits");
    parser.repeated("--platform", flags.platforms, "PLATFORMS", "3720, 4000, 5010 or 5020; several give a blob each")
        ->delimiter(',');
    parser.repeated("--virtual", flags.profiles, "PROFILE",
                    "Write a blob for this virtual NPU; several give a blob each");
    parser.compile_timeout();
    // As in compile_tool, the last value wins if a flag is given twice.
    for (auto* option : parser.command->get_options([](CLI::Option* each) { return each->get_expected_max() == 1; })) {
        option->take_last();
    }
}

void add_prepare(Parser& parser) {
    auto& flags = parser.add(with_openvino<PrepareFlags>, "prepare",
                             "Write a refused model as one that compiles, and say what is left to do",
                             "  opennpu prepare model.onnx --shape 1x128 -o cured.xml\n"
                             "  opennpu prepare vad.onnx --freeze sr=16000 --platform 4000 -o vad.xml\n"
                             "  opennpu prepare voice.onnx --cut /Mul_7_output_0 --shape 1x192x64 -o vocoder.xml");
    parser.option("model", flags.model, "MODEL", "An ONNX or IR model")->required();
    parser.option("-o,--output", flags.output, "OUT.xml", "Write the model there, with its weights beside it")
        ->required();
    parser.option("--shape", flags.shapes, "SHAPES", "1x128 for every input, or a[1,3],b[1,8]");
    parser.edit_flags(flags.edits);
    parser.repeated("--platform", flags.platforms, "PLATFORMS", "3720, 4000, 5010 or 5020; by default all of them")
        ->delimiter(',');
    parser.option("--virtual", flags.profile, "PROFILE", "Ask this virtual NPU's compiler, and not Intel's");
    parser.option("-c,--config", flags.config, "FILE", "Properties");
    parser.compile_timeout();
}

void add_release(Parser& parser) {
    auto& flags = parser.add(with_openvino<ReleaseFlags>, "release",
                             "Bundle a manifest's models for its fleet, test them, and write a report",
                             "  opennpu release\n"
                             "  opennpu release opennpu.toml -o out --baseline last/report.json\n"
                             "  opennpu release --virtual lunar-lake");
    parser.option("manifest", flags.manifest, "FILE", "By default opennpu.toml");
    parser.option("-o,--output", flags.folder, "FOLDER", "By default `release`, beside the manifest");
    parser.option("--baseline", flags.baseline, "REPORT.json", "Show what has changed since that release");
    parser.option("--virtual", flags.profile, "PROFILE",
                  "Compile and run with this virtual NPU; the bundles' members then run on no hardware");
    parser.compile_timeout();
}

void add_compiler_commands(Parser& parser) {
    auto& managing = parser.add(compiler, "compiler", "Show Intel's compiler, or set up the one for Windows under Wine",
                                "  opennpu compiler install\n  opennpu compiler install --release 2026.4");
    parser.option("action", managing.action, "", "show by default")
        ->check(CLI::IsMember({"show", "install", "remove"}));
    parser.option("--release", managing.release, "R", "Download this OpenVINO release's; by default that in use")
        ->excludes(parser.option("--wheel", managing.wheel, "FILE", "Take it from this openvino wheel for Windows"));

    auto& reducing = parser.add(
        with_openvino<ReduceFlags>, "reduce", "Cut a model down to the smallest part that the compiler still refuses",
        "  opennpu reduce model.onnx --shape 1x128 --platform 4000 -o small.xml\n"
        "  opennpu reduce hangs.onnx --platform 4000 --timeout 60 --stop-after 1800 -o small.xml");
    parser.option("model", reducing.model, "MODEL", "An ONNX or IR model")->required();
    parser.option("-o,--output", reducing.output, "SMALL.xml", "Write that part there, with its weights beside it");
    parser.option("--platform", reducing.platform, "PLATFORM", "3720, 4000, 5010 or 5020");
    parser.option("--shape", reducing.shapes, "SHAPES", "1x128 for every input, or a[1,3],b[1,8]");
    parser.option("-c,--config", reducing.config, "FILE", "Properties");
    parser.option("--virtual", reducing.profile, "PROFILE", "Ask this virtual NPU's compiler");
    parser.compile_timeout();
    parser.seconds(
        "--stop-after", [&reducing](std::uint32_t limit) { reducing.stop_after = limit; },
        "End the search then, as Ctrl-C does, and keep the smallest part so far");
}

void add_blob_commands(Parser& parser) {
    auto& inspecting =
        parser.add(inspect, "inspect", "Say what a blob is and what it needs", "  opennpu inspect model.blob --verify");
    parser.option("blob", inspecting.blob, "FILE", "A blob, a cache entry or a bare payload")->required();
    parser.scrutiny_flags(inspecting.scrutiny);

    auto& checking = parser.add(check, "check", "Judge blobs against machines, with reasons",
                                "  opennpu check model.blob --profile meteor-lake\n"
                                "  opennpu check model.bundle --fleet laptops.csv\n"
                                "  opennpu check blobs/ --profile lunar-lake@1.13.0 --profile customer.json\n"
                                "  opennpu check model.blob --profile lunar-lake@32.0.100.4512 --openvino 2025.4");
    parser.option("blobs", checking.blobs, "PATH", "Blobs, and folders of them");
    parser.repeated("--requirements", checking.requirements, "TEXT",
                    "The text of RUNTIME_REQUIREMENTS, in place of a blob");
    parser.repeated("--profile,--virtual", checking.profiles, "PROFILE",
                    "Machines, with commas, or `all`; by default this one, or without an NPU every platform");
    parser.option("--fleet", checking.fleets, "FILE.csv", "An inventory of laptops; the answer then counts them")
        ->allow_extra_args(false);
    parser.command
        ->add_option_function<std::string>(
            "--openvino", [&checking](const std::string& release) { checking.openvino = release; },
            "Judge for Intel's plugin of this release; by default for ours, or on Windows for Intel's newest")
        ->type_name("RELEASE");
    parser.scrutiny_flags(checking.scrutiny);
    parser.compile_timeout();

    auto& trial = parser.add(with_openvino<PortableTrialFlags>, kPortableTrialCommand, "", "");
    parser.command->group("");  // An empty group hides the command from the help. Only `check` runs it.
    parser.option("bundle", trial.bundle, "FILE", "")->required();
    parser.option("profile", trial.profile_text, "JSON", "")->required();
    parser.option("repairs", trial.repairs, "BOOL", "")->required();
    parser.option("shape", trial.shape, "SHAPES", "");

    auto& bundling =
        parser.add(bundle, "bundle", "Put blobs for several machines into one file, or take one out",
                   "  opennpu bundle blobs/ -o model.bundle\n  opennpu bundle model.bundle --extract 1 -o model.blob");
    parser.option("blobs", bundling.blobs, "PATH", "Blobs of one model, folders of them, and bundles")->required();
    parser.option("-o,--output", bundling.output, "FILE", "The file to write")->required();
    parser.option("--extract", bundling.member, "MEMBER", "Write this member: its number, or `portable`");
    parser.option("--shape", bundling.shape, "SHAPES", "That of the portable model to write, if there are several");
    parser.flag("--assume-same-model", bundling.assumes_same_model,
                "Join blobs that have no fingerprint, such as those of Intel's plugin");

    auto& caching = parser.add(cache, "cache", "List the NPU entries of an OpenVINO cache, with verdicts",
                               "  opennpu cache model_cache --prune");
    parser.option("folder", caching.folder, "FOLDER", "What CACHE_DIR names")->required();
    parser.option("--profile,--virtual", caching.profile, "PROFILE", "The machine to judge on; by default this one");
    parser.flag("--prune", caching.prune, "Delete the NPU entries that are damaged or do not fit");
}

void add_machine_commands(Parser& parser) {
    auto& listing = parser.add(with_openvino<PropertiesFlags>, "properties",
                               "Show values and sources, and why a key is unavailable",
                               "  opennpu properties NPU_TURBO --virtual lunar-lake@1.13.0\n"
                               "  opennpu properties -c npu.conf --virtual meteor-lake");
    parser.option("key", listing.key, "KEY", "Show this one in full");
    parser.virtual_profile(listing.profile);
    parser.option("-c,--config", listing.config, "FILE", "Apply these properties, and exit with 1 if one is refused");
    parser.flag("--all", listing.all, "Show private keys too");

    auto& profiling = parser.add(profiles, "profiles", "List the profiles, print one, or record this machine",
                                 "  opennpu profiles show lunar-lake\n  opennpu profiles capture -o customer.json");
    parser.option("action", profiling.action, "", "list by default")->check(CLI::IsMember({"list", "show", "capture"}));
    parser.option("profile", profiling.profile, "PROFILE", "The one to show");
    parser.virtual_profile(profiling.virtual_profile);
    parser.option("-o,--output", profiling.output, "FILE", "Write the profile there");
    parser.flag("--all", profiling.all, "List the Linux and Windows drivers too");

    auto& examining =
        parser.add(doctor, "doctor", "Find which layer under the NPU is missing, and the fix", "  opennpu doctor");
    parser.option("--root", examining.root, "FOLDER", "Examine the files of another system, such as an image")
        ->check(CLI::ExistingDirectory.description(""));
}

void add_exec(Parser& parser, const Words& program) {
    auto& flags =
        parser.add(exec, "exec", "Run an unmodified program, given after --, with the plugin and NPU of your choice",
                   "  opennpu exec --virtual lunar-lake -- python app.py\n"
                   "  opennpu exec --virtual lunar-lake --plugin intel -- benchmark_app -m model.xml -d NPU");
    parser.virtual_profile(flags.profile);
    parser.plugin_choice(flags.plugin);
    parser.flag("--require-npu", flags.require_npu, "Exit with 1 if the program ran no inference on the virtual NPU");
    parser.compile_timeout();
    flags.command = program;
}

/// Removes the program of `exec` from `words` and returns it, so that CLI11 does not read the program's flags.
Words take_program(Words& words) {
    auto start = words.begin() + 1;
    while (start != words.end() && start->starts_with('-') && *start != "--") {
        start += has_word("--virtual --plugin --timeout", *start) && start + 1 != words.end() ? 2 : 1;
    }
    Words program(start + (start != words.end() && *start == "--" ? 1 : 0), words.end());
    words.erase(start, words.end());
    return program;
}

/// Rewrites the spellings that compile_tool accepts and CLI11 does not: -shape, --m and -m=FILE.
Words with_usual_dashes(const Words& words) {
    Words usual;
    for (const std::string& word : words) {
        const std::size_t start = word.find_first_not_of('-');
        if (start == 0 || start > 2 || std::isalpha(static_cast<unsigned char>(word[start])) == 0) {
            usual.push_back(word);
            continue;
        }
        const std::size_t equals = word.find('=');
        const std::string name = word.substr(start, equals - start);
        usual.push_back(name.size() == 1 ? "-" + name : "--" + word.substr(start));
        if (name.size() == 1 && equals != std::string::npos) {
            usual.push_back(word.substr(equals + 1));
        }
    }
    return usual;
}

int dispatch(Words words) {
    Parser parser;
    CLI::App& root = parser.root;
    root.set_version_flag("--version", fmt::format("opennpu {} for OpenVINO {}", opennpu_version(), served_releases()));
    root.footer("Exit status: 0 yes, 1 no, 2 could not do it. `opennpu COMMAND --help` has examples.");
    root.require_subcommand(0, 1);
    const std::string name = words.empty() ? "" : words[0];
    add_release(parser);
    add_run(parser);
    add_compile(parser);
    add_prepare(parser);
    add_compiler_commands(parser);
    add_blob_commands(parser);
    add_machine_commands(parser);
    add_exec(parser, name == "exec" ? take_program(words) : Words());
    if (name != "exec") {  // The program of `exec` must inherit the default for `ulimit -f`.
        survive_file_size_limit();
    }
    words = name == "compile" ? with_usual_dashes(words) : words;
    std::reverse(words.begin(), words.end());  // CLI11 takes its words from the back.
    try {
        root.parse(words);
    } catch (const CLI::Success& request) {
        return root.exit(request);
    } catch (const CLI::ParseError& error) {
        throw Error(error.what(), {},
                    fmt::format("see `opennpu {}--help`.", root.get_subcommands().empty() ? "" : name + " "));
    }
    if (!parser.status) {
        std::cerr << root.help();
        return CouldNot;
    }
    return std::cout.flush() ? *parser.status
                             : throw Error("The report was not written whole.", "standard output failed.");
}

}  // namespace
}  // namespace opennpu::cli

int main(int count, char** arguments) {
    using namespace opennpu;  // NOLINT(google-build-using-namespace)
    int status = cli::CouldNot;
    try {
        status = cli::dispatch(start_program(count, arguments));
    } catch (const std::exception& error) {
        cli::print_note(message_of(error));
    }
    // Scripts written for compile_tool know only 0 and 1.
    return status == cli::CouldNot && count > 1 && std::string_view(arguments[1]) == "compile" ? cli::No : status;
}
