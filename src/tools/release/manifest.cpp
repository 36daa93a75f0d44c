#include "tools/release/manifest.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "compat/platforms.hpp"
#include "formats/bundle.hpp"
#include "formats/shape_texts.hpp"
#include "tools/release/toml_file.hpp"
#include "tools/user_files/sample_files.hpp"

namespace opennpu::cli {
namespace {

constexpr std::string_view kModelKeys =
    "file shapes freeze cut end_at scale_activations split config platforms samples expect pictures metrics budget";

std::vector<FleetMachine> read_fleet(const TomlValue& list, const std::filesystem::path& folder) {
    Fleet fleet;
    for (const TomlValue& item : list.items()) {
        const std::string name = item.text();
        if (has_word(".csv .tsv .txt .xlsx", to_lower(std::filesystem::path(name).extension().string()))) {
            const std::filesystem::path inventory = item.existing_path();
            item.blamed_for([&] { fleet.add_inventory(inventory); });
        } else {
            item.blamed_for([&] { fleet.add(load_profiles(name, folder)); });
        }
    }
    return fleet.machines();
}

std::vector<std::string> platforms_in(const std::vector<FleetMachine>& machines) {
    std::set<std::string> names;
    for (const FleetMachine& machine : machines) {
        if (machine.profile && architecture_of(machine.profile->pci_id) != kAutoDetect) {
            names.emplace(architecture_of(machine.profile->pci_id));
        }
    }
    return {names.begin(), names.end()};
}

std::vector<ConfigText::Entry> read_properties(const TomlValue& table) {
    std::vector<ConfigText::Entry> properties;
    for (const TomlValue& entry : table.entries()) {
        const std::string key = to_upper(entry.key());
        if (has_word("CACHE_DIR CACHE_MODE CACHE_PATH DEVICE_ID NPU_COMPILER_TYPE NPU_EXPORT_RAW_BLOB NPU_PLATFORM "
                     "OPENNPU_COMPILER_LIBRARY OPENNPU_SHAPE OPENNPU_VIRTUAL",
                     key)) {
            entry.refuse(fmt::format("{} has no place in a release.", key),
                         "leave it out. The fleet decides the platforms, `opennpu compiler` shows the compiler, "
                         "and the release's folder is its cache.");
        }
        if (std::ranges::count(properties, key, &ConfigText::Entry::key) != 0) {
            entry.refuse(fmt::format("{} is given twice.", quote(key)), "leave one of them out.");
        }
        properties.push_back({key, entry.word(), entry.line()});
    }
    return properties;
}

void read_platforms(const TomlValue& table, ManifestModel& model) {
    for (const TomlValue& entry : table.entries()) {
        const auto* named = std::ranges::find(kPlatforms, to_lower(entry.key()), &Platform::profile);
        const std::string platform =
            named != kPlatforms.end() ? std::string(named->architecture) : platform_named(entry.key());
        if (entry.key().empty() || find_architecture(platform) == nullptr) {
            entry.refuse(fmt::format("{} is not a platform.", quote(entry.key())),
                         fmt::format("use one of {}.", architecture_list()));
        }
        if (model.properties_by_platform.contains(platform)) {
            entry.refuse(fmt::format("the platform {} is given twice.", platform), "leave one of them out.");
        }
        auto& properties = model.properties_by_platform[platform];
        if (entry.is_false()) {
            std::erase(model.flags.platforms, platform);
        } else {
            properties = read_properties(entry);
        }
    }
}

void read_frozen(const TomlValue& table, EditFlags& edits) {
    for (const TomlValue& entry : table.entries()) {
        std::vector<std::string> values;
        for (const TomlValue& item : entry.items()) {
            const bool is_file = to_lower(item.word()).ends_with(".npy");
            values.push_back(is_file ? item.existing_path().string() : item.word());
        }
        edits.frozen.push_back(entry.key() + "=" + join(values, ","));
    }
}

std::uint32_t read_scale(const TomlValue& value) {
    const std::string word = value.word();
    if (has_word("true false", word)) {
        return word == "true" ? EditFlags::kUsualScale : 0;
    }
    const std::int64_t factor = parse_integer<std::int64_t>(word).value_or(0);
    if (!EditFlags::is_exact_scale(factor)) {
        value.refuse("only a power of two from 2 to 65536 is exact.", "write true, which stands for 16.");
    }
    return static_cast<std::uint32_t>(factor);
}

/// Each value is one limit or a list of them. Without a table, they are for every output.
void read_metrics(const TomlValue& metrics, ManifestModel& model) {
    for (const TomlValue& entry : metrics.is_table() ? metrics.entries() : std::vector(1, metrics)) {
        for (const TomlValue& item : entry.items()) {
            const std::string text = item.text();
            MetricLimit& limit = model.limits.emplace_back(item.blamed_for([&] { return MetricLimit::parse(text); }));
            limit.output = metrics.is_table() ? entry.key() : limit.output;
            model.lines["metrics." + limit.output] = item.line();
        }
    }
}

void read_pictures(const TomlValue& table, PictureFlags& pictures) {
    for (const TomlValue& entry : table.entries("layout mean scale bgr")) {
        if (entry.key() == "layout") {
            pictures.layout = entry.text();
        } else if (entry.key() == "bgr") {
            pictures.is_bgr = entry.flag();
        } else {
            std::ranges::transform(entry.items(),
                                   std::back_inserter(entry.key() == "mean" ? pictures.mean : pictures.scale),
                                   &TomlValue::number);
        }
    }
    if (std::ranges::any_of(pictures.scale, [](double scale) { return scale <= 0; })) {
        table.refuse("a scale is not above 0.", "write 255 for values from 0 to 1.");
    }
}

Budget read_budget(const TomlValue& table) {
    Budget budget;
    for (const TomlValue& entry : table.entries("size_mib estimate_ms precompiled")) {
        const double value = entry.number();
        if (entry.key() == "precompiled") {
            budget.precompiled = value;
        } else {
            (entry.key() == "size_mib" ? budget.size_mib : budget.estimate_ms) = value;
        }
        if (value < 0 || budget.precompiled > 1) {
            entry.refuse(fmt::format("{} cannot be {}.", entry.key(), value),
                         "no budget is negative, and precompiled is a share from 0 to 1.");
        }
    }
    return budget;
}

void read_model_key(const TomlValue& value, ManifestModel& model) {
    const std::string& key = value.key();
    EditFlags& edits = model.flags.edits;
    if (key == "file") {
        model.file = value.text();
        model.flags.model = value.existing_path();
    } else if (key == "shapes") {
        for (const TomlValue& item : value.items()) {
            const std::string& shapes = model.flags.several_shapes.emplace_back(item.text());
            if (trim(shapes).empty() || item.blamed_for([&] { return ShapeTexts::parse(shapes); }).has_more_unnamed) {
                item.refuse(fmt::format("{} is not one shape.", quote(shapes)),
                            R"(put each between quotes of its own, as in ["[1,32]", "[1,128]"].)");
            }
        }
    } else if (key == "freeze") {
        read_frozen(value, edits);
    } else if (key == "cut" || key == "end_at") {
        std::ranges::transform(value.items(), std::back_inserter(key == "cut" ? edits.cuts : edits.ends),
                               &TomlValue::text);
    } else if (key == "scale_activations") {
        edits.scale = read_scale(value);
    } else if (key == "split") {
        model.flags.split = value.flag();
    } else if (key == "config") {
        model.config.entries = read_properties(value);
    } else if (key == "platforms") {
        read_platforms(value, model);
    } else if (key == "samples") {
        const std::filesystem::path folder = value.existing_path();
        model.samples = value.blamed_for([&] { return samples_in(folder); });
    } else if (key == "expect") {
        model.expected = value.existing_path();
    } else if (key == "pictures") {
        read_pictures(value, model.pictures);
    } else if (key == "metrics") {
        read_metrics(value, model);
    } else {
        model.budget = read_budget(value);
    }
}

void require_consistent(const ManifestModel& model) {
    if (model.file.empty()) {
        throw model.mistake_in(
            "", Error(fmt::format("the model {} has no file.", quote(model.name)), {}, R"(add file = "model.onnx".)"));
    }
    for (const char* key : {"expect", "metrics", "pictures"}) {
        if (model.lines.contains(key) && model.samples.empty()) {
            throw model.mistake_in(key, Error(fmt::format("{} needs samples.", key), {}, R"(add samples = "FOLDER".)"));
        }
    }
    const std::size_t members =
        model.flags.platforms.size() * std::max<std::size_t>(model.flags.several_shapes.size(), 1);
    if (members == 0 || members > kMostBundleMembers) {
        throw model.mistake_in(
            members == 0 ? "platforms" : "shapes",
            Error(fmt::format("its bundle would have {} members.", members), {},
                  fmt::format("it needs a platform of the fleet, and has room for {} members.", kMostBundleMembers)));
    }
    try {
        for (const std::filesystem::path& sample : model.samples) {
            if (!model.expected.empty()) {
                expected_file_of(sample, model.expected);
            }
        }
    } catch (const Error& error) {
        throw model.mistake_in("expect", error);
    }
}

ManifestModel read_model(const TomlValue& table, const std::filesystem::path& manifest,
                         const std::vector<std::string>& platforms) {
    constexpr std::size_t kLongestName = 200;
    const std::string& name = table.key();
    if (name.empty() || name.size() > kLongestName || name[0] == '.' || printable(name) != name ||
        name.find_first_of(R"(/\:*?"<>|)") != std::string::npos) {
        table.refuse(fmt::format("{} cannot be the name of a file on every system.", quote(name)),
                     "use letters, digits, - and _.");
    }
    ManifestModel model{.name = name,
                        .flags = {.portable = true, .platforms = platforms},
                        .config = {.path = manifest, .kind = "The manifest"},
                        .lines = {{"", table.line()}}};
    for (const TomlValue& value : table.entries(kModelKeys)) {
        model.lines[value.key()] = value.line();
        read_model_key(value, model);
    }
    if (std::ranges::count(model.config.entries, "ENABLE_WEIGHTLESS", &ConfigText::Entry::key) == 0) {
        model.config.entries.push_back({"ENABLE_WEIGHTLESS", "YES", table.line()});
    }
    require_consistent(model);
    return model;
}

}  // namespace

Error ManifestModel::mistake_in(const std::string& key, const Error& cause) const {
    return manifest_mistake(config.path, lines.at(lines.contains(key) ? key : ""), cause);
}

std::vector<ConfigText::Entry> ManifestModel::properties_of(const std::string& platform) const {
    const auto own = properties_by_platform.find(platform);
    return own != properties_by_platform.end() ? own->second : std::vector<ConfigText::Entry>();
}

Manifest Manifest::read(const std::filesystem::path& path) {
    const toml::table document = read_toml(path);
    const TomlValue root(path, "", document);
    Manifest manifest;
    std::vector<std::string> platforms;
    std::vector<TomlValue> models;
    for (const TomlValue& value : root.entries("fleet openvino models")) {
        if (value.key() == "fleet") {
            manifest.machines = read_fleet(value, path.parent_path());
            platforms = platforms_in(manifest.machines);
            if (platforms.empty()) {
                value.refuse("no laptop of the fleet has a platform and a driver that are known.",
                             "`opennpu check --fleet` says why.");
            }
        } else if (value.key() == "openvino") {
            const std::string release = value.word();
            manifest.plugin = value.blamed_for([&] { return IntelPlugin::of_release(release); });
        } else {
            models = value.entries();
        }
    }
    if (platforms.empty() || models.empty()) {
        root.refuse(platforms.empty() ? "it has no fleet." : "it has no models.",
                    R"(start with fleet = ["lunar-lake"], and then add [models.NAME] with file = "model.onnx".)");
    }
    std::set<std::string> names;
    for (const TomlValue& table : models) {
        if (!names.insert(to_lower(table.key())).second) {
            table.refuse(fmt::format("on Windows, {} would share its file with another model.", quote(table.key())),
                         "let the names differ in more than their case.");
        }
        manifest.models.push_back(read_model(table, path, platforms));
    }
    return manifest;
}

}  // namespace opennpu::cli
