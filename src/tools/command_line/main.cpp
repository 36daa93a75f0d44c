// The flags of every command, and the one place where an error becomes a message and an exit status.
#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "openvino/releases/families.hpp"
#include "os/own_process.hpp"
#include "tools/terminal/commands.hpp"
#include "tools/terminal/terminal.hpp"

namespace opennpu::cli {
namespace {

using Words = std::vector<std::string>;

/// One command: its flags are filled in by the parser, and `action` then runs with them.
template <class Flags>
struct Subcommand {
    template <class Action>
    Subcommand(CLI::App& root, std::function<int()>& chosen, Action action, const char* name, const char* summary,
               const std::string& examples)
        : app(*root.add_subcommand(name, summary)) {
        app.footer("Examples:\n" + examples);
        app.callback([&chosen, action, kept = flags] { chosen = [action, kept] { return action(*kept); }; });
        if constexpr (requires { flags->json; }) {
            app.add_flag("--json", flags->json, "Print JSON");
        }
    }

    template <class Value>
    CLI::Option* option(const char* names, Value& value, const char* placeholder, const char* help) {
        return app.add_option(names, value, help)->type_name(placeholder);
    }

    /// One value each time it is given, so that it does not swallow the words after it.
    CLI::Option* repeated(const char* names, Words& values, const char* placeholder, const char* help) {
        return option(names, values, placeholder, help)->allow_extra_args(false);
    }

    void virtual_profile(std::optional<std::string>& profile) {
        app.add_option_function<std::string>(
               "--virtual", [&profile](const std::string& name) { profile = name; },
               "Use a virtual NPU: a name from `opennpu profiles`, or a file")
            ->type_name("PROFILE");
    }

    void scrutiny_flags() {
        app.add_flag("--verify", flags->scrutiny.verify, "Read the whole payload, and compare its checksum");
        app.add_flag("--raw", flags->scrutiny.expects_raw, "Take a file without metadata for a raw export");
    }

    void plugin_choice(PluginChoice& choice) {
        const auto choose = [&choice](const std::string& name) {
            choice = name == "intel" ? PluginChoice::Intel : PluginChoice::OpenNpu;
        };
        app.add_option_function<std::string>("--plugin", choose, "Whose plugin is NPU; the default is ours")
            ->check(CLI::IsMember({"opennpu", "intel"}))
            ->type_name("");
    }

    std::shared_ptr<Flags> flags = std::make_shared<Flags>();
    CLI::App& app;
};

void add_run(CLI::App& root, std::function<int()>& chosen) {
    Subcommand<RunFlags> command(root, chosen, with_openvino<RunFlags>, "run",
                                 "Compile a model or import a blob, infer once, and report",
                                 "  opennpu run model.onnx --shape 1x128 --compare-cpu\n"
                                 "  opennpu run model.blob --virtual lunar-lake -i ids=ids.npy --save outputs");
    RunFlags& flags = *command.flags;
    command.option("model_or_blob", flags.file, "FILE", "An ONNX or IR model, or a blob")->required();
    command.virtual_profile(flags.profile);
    command.plugin_choice(flags.plugin);
    command.option("--shape", flags.shapes, "SHAPES", "1x128 for every input, or a[1,3],b[1,8]");
    command.repeated("-i,--input", flags.inputs, "[NAME=]FILE", "A .npy file; inputs without one get seeded values");
    command.option("--seed", flags.seed, "N", "The seed of those values");
    command.option("-c,--config", flags.config, "FILE", "Properties");
    command.option("--weights", flags.weights, "FILE",
                   "The .bin or .onnx file that a weightless blob was compiled from");
    command.option("--save", flags.save_folder, "FOLDER", "Write each output there as .npy");
    command.app.add_flag("--compare-cpu", flags.compare, "Exit with 1 if an output differs from the CPU plugin's");
    command.option("--reference", flags.reference, "MODEL", "The model that the CPU runs; needed for a blob");
    command
        .option("--tolerance", flags.tolerance, "X",
                "The largest relative difference that matches; by default 0.03 to 0.1, or 0.001 with +f32")
        ->check(CLI::NonNegativeNumber.description(""));
}

void add_compile(CLI::App& root, std::function<int()>& chosen) {
    Subcommand<CompileFlags> command(
        root, chosen, with_openvino<CompileFlags>, "compile",
        "Write a blob. It takes compile_tool's flags, with one dash or two",
        "  opennpu compile -m model.onnx -d NPU -shape [1,128] -c npu.conf -o model.blob\n"
        "  opennpu compile -m model.onnx --platform 3720,4000,5010 --bundle --portable --weightless\n"
        "  opennpu compile -m model.onnx --virtual lunar-lake");
    CompileFlags& flags = *command.flags;
    command.option("-m", flags.model, "MODEL", "An ONNX or IR model")->required();
    command.option("-d", flags.device, "DEVICE", "NPU, NPU.4000 or HETERO:NPU,CPU");
    command.option("-o", flags.output, "BLOB", "By default the model's name with .blob, in this folder");
    command.option("-c", flags.config, "FILE", "Properties");
    const auto add_port_values = [&](PortValues& values, const char* suffix, const std::string& what) {
        command.app.add_option(fmt::format("--i{}", suffix), values.inputs, what + ", for all inputs");
        command.app.add_option(fmt::format("--o{}", suffix), values.outputs, what + ", for all outputs");
        command.app.add_option(fmt::format("--io{}", suffix), values.by_name, what + ", as name:value,name:value");
    };
    add_port_values(flags.conversions.tensor_types, "p", "The tensors' element type");
    add_port_values(flags.conversions.tensor_layouts, "l", "The tensors' layout");
    add_port_values(flags.conversions.model_layouts, "ml", "The model's own layout");
    command.option("--shape", flags.shapes, "SHAPES", "[1,128] for every input, or a[1,3],b[1,8]");
    command.option("--override_model_batch_size", flags.batch, "N", "The batch of every input")
        ->check(CLI::PositiveNumber.description(""));
    command.app.add_flag("--pc", flags.profile_layers, "Compile with PERF_COUNT");
    command.option("--log_level", flags.log_level, "LEVEL", "Such as LOG_INFO");
    command.app.add_flag("--raw_blob", flags.raw, "Write the payload without metadata");
    command.app.add_flag("--weightless", flags.weightless, "Leave the weights out, as ENABLE_WEIGHTLESS does");
    command.app.add_flag("--bundle", flags.bundle, "Write one file with the blobs of all targets");
    command.app.add_flag("--portable", flags.portable,
                         "A bundle with the model itself, for machines that no blob fits");
    command.repeated("--platform", flags.platforms, "PLATFORMS", "3720, 4000, 5010 or 5020; several give a blob each")
        ->delimiter(',');
    command.repeated("--virtual", flags.profiles, "PROFILE",
                     "Write a blob for this virtual NPU; several give a blob each");
    for (CLI::Option* option :
         command.app.get_options([](CLI::Option* each) { return each->get_expected_max() == 1; })) {
        option->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    }
}

void add_compiler_commands(CLI::App& root, std::function<int()>& chosen) {
    Subcommand<CompilerFlags> managing(root, chosen, compiler, "compiler",
                                       "Show Intel's compiler, or set up the one for Windows under Wine",
                                       "  opennpu compiler install\n  opennpu compiler install --release 2026.4");
    managing.option("action", managing.flags->action, "", "show by default")
        ->check(CLI::IsMember({"show", "install", "remove"}));
    managing
        .option("--release", managing.flags->release, "R", "Download this OpenVINO release's; by default that in use")
        ->excludes(
            managing.option("--wheel", managing.flags->wheel, "FILE", "Take it from this openvino wheel for Windows"));

    Subcommand<ReduceFlags> reducing(root, chosen, with_openvino<ReduceFlags>, "reduce",
                                     "Cut a model down to the smallest part that the compiler still refuses",
                                     "  opennpu reduce model.onnx --shape 1x128 --platform 4000 -o small.xml");
    ReduceFlags& flags = *reducing.flags;
    reducing.option("model", flags.model, "MODEL", "An ONNX or IR model")->required();
    reducing.option("-o,--output", flags.output, "SMALL.xml", "Write that part there, with its weights beside it");
    reducing.option("--platform", flags.platform, "PLATFORM", "3720, 4000, 5010 or 5020");
    reducing.option("--shape", flags.shapes, "SHAPES", "1x128 for every input, or a[1,3],b[1,8]");
    reducing.option("-c,--config", flags.config, "FILE", "Properties");
    reducing.option("--virtual", flags.profile, "PROFILE", "Ask this virtual NPU's compiler");
}

void add_blob_commands(CLI::App& root, std::function<int()>& chosen) {
    Subcommand<InspectFlags> inspection(root, chosen, inspect, "inspect", "Say what a blob is and what it needs",
                                        "  opennpu inspect model.blob --verify");
    inspection.option("blob", inspection.flags->blob, "FILE", "A blob, a cache entry or a bare payload")->required();
    inspection.scrutiny_flags();

    Subcommand<CheckFlags> checking(root, chosen, check, "check", "Judge blobs against machines, with reasons",
                                    "  opennpu check model.blob --profile meteor-lake\n"
                                    "  opennpu check blobs/ --profile lunar-lake@1.13.0 --profile customer.json");
    checking.option("blobs", checking.flags->blobs, "PATH", "Blobs, and folders of them");
    checking.repeated("--requirements", checking.flags->requirements, "TEXT",
                      "The text of RUNTIME_REQUIREMENTS, in place of a blob");
    checking.repeated("--profile,--virtual", checking.flags->profiles, "PROFILE",
                      "Machines, with commas, or `all`; by default this one, or without an NPU every platform");
    checking.scrutiny_flags();

    Subcommand<PortableTrialFlags> trial(root, chosen, with_openvino<PortableTrialFlags>, PortableTrialFlags::kCommand,
                                         "", "");
    trial.app.group("");  // It is for `check` alone, and hidden.
    trial.option("bundle", trial.flags->bundle, "FILE", "")->required();
    trial.option("profile", trial.flags->profile_text, "JSON", "")->required();

    Subcommand<BundleFlags> bundling(
        root, chosen, bundle, "bundle", "Put blobs for several machines into one file, or take one out",
        "  opennpu bundle blobs/ -o model.bundle\n  opennpu bundle model.bundle --extract 1 -o model.blob");
    bundling.option("blobs", bundling.flags->blobs, "PATH", "Blobs of one model, folders of them, and bundles")
        ->required();
    bundling.option("-o,--output", bundling.flags->output, "FILE", "The file to write")->required();
    bundling.option("--extract", bundling.flags->member, "MEMBER", "Write this member: its number, or `portable`");
    bundling.app.add_flag("--assume-same-model", bundling.flags->assumes_same_model,
                          "Join blobs that have no fingerprint, such as those of Intel's plugin");

    Subcommand<CacheFlags> caching(root, chosen, cache, "cache",
                                   "List the NPU entries of an OpenVINO cache, with verdicts",
                                   "  opennpu cache model_cache --prune");
    caching.option("folder", caching.flags->folder, "FOLDER", "What CACHE_DIR names")->required();
    caching.option("--profile,--virtual", caching.flags->profile, "PROFILE",
                   "The machine to judge on; by default this one");
    caching.app.add_flag("--prune", caching.flags->prune, "Delete the NPU entries that are damaged or do not fit");
}

void add_machine_commands(CLI::App& root, std::function<int()>& chosen) {
    Subcommand<PropertiesFlags> listing(root, chosen, with_openvino<PropertiesFlags>, "properties",
                                        "Show values and sources, and why a key is unavailable",
                                        "  opennpu properties NPU_TURBO --virtual lunar-lake@1.13.0\n"
                                        "  opennpu properties -c npu.conf --virtual meteor-lake");
    listing.option("key", listing.flags->key, "KEY", "Show this one in full");
    listing.virtual_profile(listing.flags->profile);
    listing.option("-c,--config", listing.flags->config, "FILE",
                   "Apply these properties, and exit with 1 if one is refused");
    listing.app.add_flag("--all", listing.flags->all, "Show private keys too");

    Subcommand<ProfilesFlags> profiling(
        root, chosen, profiles, "profiles", "List the profiles, print one, or record this machine",
        "  opennpu profiles show lunar-lake\n  opennpu profiles capture -o customer.json");
    profiling.option("action", profiling.flags->action, "", "list by default")
        ->check(CLI::IsMember({"list", "show", "capture"}));
    profiling.option("profile", profiling.flags->profile, "PROFILE", "The one to show");
    profiling.virtual_profile(profiling.flags->virtual_profile);
    profiling.option("-o,--output", profiling.flags->output, "FILE", "Write the profile there");
    profiling.app.add_flag("--all", profiling.flags->all, "List the driver releases too");

    Subcommand<DoctorFlags> examining(root, chosen, doctor, "doctor",
                                      "Find which layer under the NPU is missing, and the fix", "  opennpu doctor");
    examining
        .option("--root", examining.flags->root, "FOLDER", "Examine the files of another system, such as an image")
        ->check(CLI::ExistingDirectory.description(""));
}

void add_exec(CLI::App& root, std::function<int()>& chosen, const Words& program) {
    Subcommand<ExecFlags> command(
        root, chosen, exec, "exec", "Run an unmodified program, given after --, with the plugin and NPU of your choice",
        "  opennpu exec --virtual lunar-lake -- python app.py\n"
        "  opennpu exec --virtual lunar-lake --plugin intel -- benchmark_app -m model.xml -d NPU");
    command.virtual_profile(command.flags->profile);
    command.plugin_choice(command.flags->plugin);
    command.app.add_flag("--require-npu", command.flags->require_npu,
                         "Exit with 1 if the program ran no inference on the virtual NPU");
    command.flags->command = program;
}

/// Splits off the program of `exec`, whose words are none of our business.
Words take_program(Words& words) {
    auto start = words.begin() + 1;
    while (start != words.end() && start->starts_with('-') && *start != "--") {
        start += (*start == "--virtual" || *start == "--plugin") && start + 1 != words.end() ? 2 : 1;
    }
    Words program(start + (start != words.end() && *start == "--" ? 1 : 0), words.end());
    words.erase(start, words.end());
    return program;
}

/// compile_tool takes -shape and --m as well as --shape and -m, and -m=FILE.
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
    CLI::App root("An open NPU plugin for OpenVINO, with a virtual NPU.", "opennpu");
    root.set_version_flag("--version", fmt::format("opennpu {} for OpenVINO {}", opennpu_version(), served_releases()));
    root.footer("Exit status: 0 yes, 1 no, 2 could not do it. `opennpu COMMAND --help` has examples.");
    root.require_subcommand(0, 1);
    const std::string name = words.empty() ? "" : words[0];
    std::function<int()> chosen;
    add_run(root, chosen);
    add_compile(root, chosen);
    add_compiler_commands(root, chosen);
    add_blob_commands(root, chosen);
    add_machine_commands(root, chosen);
    add_exec(root, chosen, name == "exec" ? take_program(words) : Words());
    if (name != "exec") {  // So that a file past `ulimit -f` is an error with its name.
        survive_file_size_limit();
    }
    words = name == "compile" ? with_usual_dashes(words) : words;
    std::reverse(words.begin(), words.end());  // As the parser wants them.
    try {
        root.parse(words);
    } catch (const CLI::Success& request) {
        return root.exit(request);
    } catch (const CLI::ParseError& error) {
        throw Error(error.what(), {},
                    fmt::format("see `opennpu {}--help`.", root.get_subcommands().empty() ? "" : name + " "));
    }
    if (!chosen) {
        std::cerr << root.help();
        return CouldNot;
    }
    const int status = chosen();
    return std::cout.flush() ? status : throw Error("The report was not written whole.", "standard output failed.");
}

}  // namespace
}  // namespace opennpu::cli

int main(int count, char** arguments) {
    using namespace opennpu;  // NOLINT(google-build-using-namespace)
    int status = cli::CouldNot;
    try {
        status = cli::dispatch({arguments + 1, arguments + count});
    } catch (const std::exception& error) {
        cli::print_note(message_of(error));
    }
    // Scripts written for compile_tool know only 0 and 1.
    return status == cli::CouldNot && count > 1 && std::string_view(arguments[1]) == "compile" ? cli::No : status;
}
