// `profiles`: lists the built-in profiles, prints one, or records this machine as one.
#include "base/error.hpp"
#include "base/json.hpp"
#include "compat/built_in_profiles.hpp"
#include "compat/platforms.hpp"
#include "level_zero/declarations/npu_extensions.hpp"
#include "os/output_files.hpp"
#include "tools/machines/local_machine.hpp"
#include "tools/terminal/commands.hpp"
#include "tools/terminal/terminal.hpp"

namespace opennpu::cli {
namespace {

void list_profiles(const ProfilesFlags& flags) {
    Json list = Json::array();
    std::vector<Row> rows{
        heading({"PROFILE", "PLATFORM", "TILES", "COMPILER", "GRAPH EXTENSION", "ELF ABI", "FIRMWARE INTERFACE"})};
    for (const std::string& name : flags.all ? built_in_profile_names() : current_profile_names()) {
        const Profile profile = load_profile(name);
        list.push_back({{"name", name},
                        {"platform", architecture_of(profile.pci_id)},
                        {"tiles", profile.tiles},
                        {"compiler", profile.compiler->version.short_text()},
                        {"graph_extension", profile.extension(ze::kGraphExtension).short_text()},
                        {"elf", profile.driver->elf.text()},
                        {"mapped_inference", profile.driver->mapped_inference.text()}});
        Row& row = rows.emplace_back();
        for (const Json& field : list.back()) {
            row.emplace_back(plain(field));
        }
    }
    if (flags.json) {
        print_json({{"profiles", list}});
        return;
    }
    print_table(rows);
    if (!flags.all) {
        print_line("\n--all adds the Linux driver releases, such as lunar-lake@1.13.0.");
    }
}

}  // namespace

ExitStatus profiles(const ProfilesFlags& flags) {
    if (flags.profile.empty() == (flags.action == "show")) {
        throw Error("`profiles show` takes a profile, and nothing else does.", {},
                    "try `opennpu profiles show lunar-lake`.");
    }
    if (flags.action == "list") {
        list_profiles(flags);
        return Yes;
    }
    const bool captures = flags.action == "capture";
    Profile profile = captures ? capture_machine(flags.virtual_profile.value_or(profile_from_environment()))
                               : load_profile(flags.profile);
    if (flags.output.empty()) {
        print_line(profile_text(profile));
        return Yes;
    }
    profile.name = flags.output.stem().string();
    write_file(flags.output, [&](std::ostream& out) { out << profile_text(profile) << '\n'; });
    return Yes;
}

}  // namespace opennpu::cli
