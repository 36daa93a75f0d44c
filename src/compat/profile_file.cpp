// Profiles as JSON. `describe` lists each field once, for the reader and for the writer.
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "compat/borrowed_figures.hpp"
#include "compat/built_in_profiles.hpp"
#include "compat/intel_plugin.hpp"
#include "compat/windows_drivers.hpp"
#include "os/file_system.hpp"
#include "os/files.hpp"

namespace opennpu {
namespace {

namespace fs = std::filesystem;
using Extensions = decltype(Profile::extensions);

constexpr std::uint32_t kProfileFormat = 2;
constexpr std::size_t kLargestProfile = std::size_t{1} << 20U;
constexpr std::size_t kLongestChainOfBases = 8;

struct NumberRange {
    std::uint64_t least = 0;
    std::uint64_t most = std::numeric_limits<std::uint64_t>::max();
    bool hexadecimal = false;
};

template <class Fields>
void describe(Fields& fields, DriverProfile& driver) {
    fields.number("version", driver.version);
    fields.version("api", driver.api, 2);
    fields.version("elf", driver.elf, 3);
    fields.version("mapped_inference", driver.mapped_inference, 3);
}

template <class Fields>
void describe(Fields& fields, CompilerProfile& compiler) {
    if (fields.version("version", compiler.version, 2)) {
        compiler.options = options_of_compiler(compiler.version);
    }
    fields.plain("options", compiler.options);
}

template <class Fields>
void describe(Fields& fields, Faults& faults) {
    constexpr std::uint64_t kLongestLatency = 60'000;
    fields.number("device_lost_at", faults.device_lost_at);
    fields.number("memory_limit", faults.memory_limit);
    fields.plain("compile_error", faults.compile_error);
    fields.plain("refused_operations", faults.refused_operations);
    fields.plain("corrupt_output", faults.corrupt_output);
    fields.number("latency_ms", faults.latency_ms, {0, kLongestLatency});
}

template <class Fields>
void describe(Fields& fields, Profile& profile) {
    const bool has_format_2 = fields.format("format", profile) >= 2;
    fields.plain("name", profile.name);
    if (has_format_2) {
        fields.system("system", profile);
    }
    fields.number("pci_id", profile.pci_id, {1, 0xffff, /*hexadecimal=*/true});
    fields.number("stepping", profile.stepping, {0, 0xffff});
    fields.number("tiles", profile.tiles, {1, 255});
    fields.number("operations_per_cycle", profile.operations_per_cycle);
    fields.number("clock_mhz", profile.clock_mhz, {0, 4000});
    fields.number("memory", profile.memory);
    fields.object("driver", profile.driver);
    fields.extensions("extensions", profile.extensions);
    fields.object("compiler", profile.compiler);
    fields.object("plugin_compiler", profile.plugin_compiler);
    fields.plain("hardware", profile.hardware);
    fields.plain("execute", profile.execute);
    fields.plain("requirement_calls", profile.has_requirement_calls);
    fields.precision("precision", profile.half_precision);
    fields.plain("strict", profile.strict);
    fields.plain("real_compiler", profile.real_compiler);
    std::optional<Faults> faults = profile.faults;
    fields.object("faults", faults);
    profile.faults = faults.value_or(Faults());
    if (has_format_2) {
        fields.borrowed("borrowed", profile);
        fields.plain("judged_as", profile.judged_as);
    }
}

struct FieldWriter {
    Json json = Json::object();

    template <class T>
    void plain(const char* key, const T& value) {
        json[key] = value;
    }
    /// Takes the oldest format that holds the profile, so that an older OpenNPU reads all that it can.
    std::uint32_t format(const char* key, const Profile& profile) {
        const bool fits_first =
            profile.system == System::Linux && profile.borrowed.empty() && profile.judged_as.empty();
        const std::uint32_t needed = fits_first ? 1 : kProfileFormat;
        json[key] = needed;
        return needed;
    }
    void system(const char* key, const Profile& profile) {
        json[key] = profile.system == System::Windows ? "windows" : "linux";
    }
    void borrowed(const char* key, const Profile& profile) { json[key] = profile.borrowed; }
    void precision(const char* key, bool is_half) { json[key] = is_half ? "f16" : "f32"; }
    void number(const char* key, std::uint64_t value, NumberRange range = {}) {
        json[key] = range.hexadecimal ? Json(fmt::format("{:#06x}", value)) : Json(value);
    }
    /// Returns whether the value has changed, which only reading can do.
    bool version(const std::string& key, Version value, std::size_t parts) {
        json[key] = parts == 2 ? value.short_text() : value.text();
        return false;
    }
    template <class T>
    void object(const char* key, std::optional<T>& value) {
        FieldWriter inner;
        if (value) {
            describe(inner, *value);
        }
        json[key] = value ? inner.json : Json();
    }
    void extensions(const char* key, const Extensions& all) {
        json[key] = Json::object();
        for (const auto& [name, value] : all) {
            json[key][name] = value.short_text();
        }
    }
};

/// Sets the fields that a JSON object names, and leaves the others as the base has them. Keys match in any letter case.
class FieldReader {
public:
    FieldReader(const Json& object, const JsonDocument& document, const std::string& subject)
        : object_(object), document_(document), subject_(subject) {}

    template <class T>
    void plain(const char* key, T& value) {
        if (const Json* given = find(key)) {
            try {
                value = given->get<T>();
            } catch (const Json::exception&) {
                const char* text_or_list = std::is_same_v<T, std::string> ? "text" : "a list of names";
                refuse_value(key, *given, std::is_same_v<T, bool> ? "true or false" : text_or_list);
            }
        }
    }

    /// Every key is read whatever the stated format, since people add keys to a file that was written for them.
    std::uint32_t format(const char* key, const Profile& /*profile*/) {
        std::uint32_t stated = kProfileFormat;
        number(key, stated, {1, kProfileFormat});
        return kProfileFormat;
    }

    void system(const char* key, Profile& profile) {
        if (!is_first_of(key, "windows", "linux", profile.system == System::Windows)) {
            profile.system = System::Linux;
        } else if (profile.system != System::Windows) {
            declare_windows(profile);
        }
    }

    void precision(const char* key, bool& is_half) { is_half = is_first_of(key, "f16", "f32", is_half); }

    /// Drops the base's mark of each figure that this file sets or removes, and then adds the file's own marks.
    void borrowed(const char* key, Profile& profile) {
        const auto figures = figures_of(profile);
        std::erase_if(profile.borrowed, [&](const auto& mark) {
            const std::size_t dot = mark.first.find('.');
            const Json* part = member_of(object_, mark.first.substr(0, dot));
            return !figures.contains(mark.first) ||
                   (part != nullptr && member_of(*part, mark.first.substr(dot + 1)) != nullptr);
        });
        if (const Json* given = find_object(key); given != nullptr && given->is_null()) {
            profile.borrowed.clear();
        } else if (given != nullptr) {
            FieldReader inner(*given, document_, subject_);
            for (const auto& figure : figures) {
                if (const Json* source = inner.find(figure.first); source != nullptr && source->is_null()) {
                    profile.borrowed.erase(figure.first);
                } else if (source != nullptr && source->is_string()) {
                    profile.borrowed[figure.first] = source->get<std::string>();
                } else if (source != nullptr) {
                    refuse_value(figure.first, *source, "text that says where it is from, or null");
                }
            }
            inner.refuse_unknown_keys();
        }
        if (profile.borrowed.empty()) {
            profile.judged_as.clear();
        }
    }

    template <class T>
    void number(const char* key, T& value, NumberRange range = {}) {
        const Json* given = find(key);
        if (given == nullptr) {
            return;
        }
        const std::string text = to_lower(trim(given->is_string() ? given->get<std::string>() : given->dump()));
        const auto parsed = text.starts_with("0x") ? parse_integer<T>(text.substr(2), 16) : parse_integer<T>(text);
        if (!parsed || *parsed < range.least || *parsed > range.most) {
            const auto most = std::min<std::uint64_t>(range.most, std::numeric_limits<T>::max());
            refuse_value(key, *given, fmt::format("a whole number from {} to {}", range.least, most));
        }
        value = *parsed;
    }

    bool version(const std::string& key, Version& value, std::size_t parts) {
        const Json* given = find(key);
        if (given == nullptr) {
            return false;
        }
        // A JSON number will not do: 1.10 and 1.1 are the same number.
        const auto parsed = given->is_string() ? Version::parse(trim(given->get<std::string>()), parts) : std::nullopt;
        if (!parsed) {
            refuse_value(key, *given, parts == 2 ? R"(a version in quotes, like "1.10")" : R"(a version like "1.2.0")");
        }
        return std::exchange(value, *parsed) != *parsed;
    }

    template <class T>
    void object(const char* key, std::optional<T>& value) {
        if (const Json* given = find_object(key); given != nullptr && given->is_null()) {
            value.reset();
        } else if (given != nullptr) {
            FieldReader inner(*given, document_, subject_);
            if (!value && inner.find("version") == nullptr) {
                refuse(key, fmt::format(R"("{}" has no "version", and the base has none to give.)", key), "add one.");
            }
            describe(inner, value ? *value : value.emplace());
            inner.refuse_unknown_keys();
        }
    }

    void extensions(const char* key, Extensions& all) {
        const Json* given = find_object(key);
        if (given == nullptr) {
            return;
        }
        if (given->is_null()) {
            all.clear();
        }
        std::vector<std::string> known;
        const auto fullest = built_in_profile("lunar-lake");
        for (const auto& entry : fullest->extensions) {
            known.push_back(entry.first);
        }
        FieldReader inner(*given, document_, subject_);
        for (const auto& entry : given->items()) {
            const auto meant = nearest(entry.key(), known);
            const std::string name = meant && equal_ignoring_case(*meant, entry.key()) ? *meant : entry.key();
            if (!entry.value().is_null()) {
                inner.version(name, all[name], 2);
            } else if (all.erase(name) == 0 && name != meant) {
                refuse(name, fmt::format("there is no extension {} to remove.", quote(name)),
                       meant ? fmt::format("did you mean {}?", *meant) : "see `opennpu profiles show`.");
            }
        }
    }

    void refuse_unknown_keys() const {
        for (const auto& entry : object_.items()) {
            const auto meant = nearest(entry.key(), known_);
            if (!meant || !equal_ignoring_case(*meant, entry.key())) {
                refuse(entry.key(), fmt::format("{} is not a key here.", quote(entry.key())),
                       meant ? fmt::format("did you mean \"{}\"?", *meant) : "use " + join(known_, ", ") + ".");
            }
        }
    }

    [[noreturn]] void refuse(const std::string& key, const std::string& why, const std::string& hint) const {
        throw Error(subject_ + " was refused.", fmt::format("line {}: {}", document_.line_of(key), why), hint);
    }

private:
    static const Json* member_of(const Json& object, const std::string& key) {
        for (auto entry = object.begin(); object.is_object() && entry != object.end(); ++entry) {
            if (equal_ignoring_case(entry.key(), key)) {
                return &entry.value();
            }
        }
        return nullptr;
    }

    const Json* find(const std::string& key) {
        known_.push_back(key);
        return member_of(object_, key);
    }

    /// Reads a key that is one of two words. `is_first` is the answer if the key is missing.
    bool is_first_of(const char* key, const char* first, const char* second, bool is_first) {
        std::string word = is_first ? first : second;
        plain(key, word);
        word = to_lower(trim(word));
        if (word != first && word != second) {
            refuse_value(key, word, fmt::format("{} or {}", first, second));
        }
        return word == first;
    }

    const Json* find_object(const char* key) {
        const Json* given = find(key);
        if (given != nullptr && !given->is_null() && !given->is_object()) {
            refuse_value(key, *given, "an object, or null to remove it");
        }
        return given;
    }

    [[noreturn]] void refuse_value(const std::string& key, const Json& given, std::string_view valid) const {
        refuse(key, fmt::format("{} cannot be {}.", quote(key), printable(given.dump().substr(0, 80))),
               fmt::format("use {}.", valid));
    }

    const Json& object_;
    const JsonDocument& document_;
    const std::string& subject_;
    std::vector<std::string> known_;
};

Profile load_from(const std::string& name_or_file, const fs::path& folder, std::size_t depth);

Profile parse_at(std::string_view text, const fs::path& file, std::size_t depth) {
    const std::string subject = "The profile " + quote(file.string());
    const JsonDocument document(text, subject);
    FieldReader fields(document.root(), document, subject);
    if (!document.root().is_object()) {
        fields.refuse("", "it is not a JSON object.", R"(start from {"base": "lunar-lake"}.)");
    }
    std::string base;
    fields.plain("base", base);
    if (depth > kLongestChainOfBases) {
        fields.refuse("base", fmt::format("its bases form a circle, or a chain of more than {}.", kLongestChainOfBases),
                      "end the chain with a built-in profile.");
    }
    Profile profile;
    try {
        profile = base.empty() ? Profile() : load_from(base, file.parent_path(), depth + 1);
    } catch (const Error& error) {
        fields.refuse("base", error.reason(), error.hint());
    }
    profile.name = file.stem().string();
    describe(fields, profile);
    fields.refuse_unknown_keys();
    if (profile.pci_id == 0 || profile.tiles == 0) {
        fields.refuse("", R"(it has no "base", and lacks "pci_id" or "tiles".)", R"(add "base": "lunar-lake".)");
    }
    return profile;
}

/// The start of the hint for a name that is no profile. A guess never changes the number of a Windows driver.
std::string guess_for(const std::string& name) {
    const std::size_t at = name.find('@');
    const std::string driver = to_lower(trim(name.substr(at + 1)));
    const auto platform = nearest(name.substr(0, at), current_profile_names());
    if (is_windows_driver(driver)) {
        return fmt::format("{} {}@{}{} ", platform ? "did you mean" : "name a platform first, as in",
                           platform.value_or("lunar-lake"), driver, platform ? "?" : ".");
    }
    if (at != std::string::npos && !driver.starts_with("1.")) {
        return "a driver is written like 1.13.0 for Linux, or 32.0.100.4512 for Windows. ";
    }
    const auto meant = nearest(name, built_in_profile_names());
    return meant ? fmt::format("did you mean {}? ", *meant) : "";
}

Profile load_unmodified(const std::string& name_or_file, const fs::path& folder, std::size_t depth) {
    if (auto profile = built_in_profile(name_or_file)) {
        return std::move(*profile);
    }
    const fs::path file = folder / name_or_file;
    if (name_or_file.empty() || (!is_present(file) && !name_or_file.ends_with(".json"))) {
        throw Error(fmt::format("There is no profile {}.", quote(name_or_file)), "it is neither built in nor a file.",
                    guess_for(name_or_file) + "`opennpu profiles` lists them.");
    }
    return parse_at(read_text_file(file, "The profile", kLargestProfile), file, depth);
}

struct Modifier {
    std::string_view name;
    bool Profile::*field;
    bool value;
};

constexpr std::array kModifiers = std::to_array<Modifier>({
    {"strict", &Profile::strict, true},
    {"lenient", &Profile::strict, false},
    {"f16", &Profile::half_precision, true},
    {"f32", &Profile::half_precision, false},
    {"real-compiler", &Profile::real_compiler, true},
});

/// Where the modifiers of `name` start. A file's name may hold a plus sign too, so the longest start that names a file
/// is not split.
std::size_t length_without_modifiers(const std::string& name, const fs::path& folder) {
    const std::size_t last_folder = name.find_last_of(kIsWindows ? "/\\" : "/") + 1;
    std::size_t length = name.size();
    while (!is_present(folder / name.substr(0, length))) {
        const std::size_t plus = name.substr(0, length).rfind('+');
        if (plus == std::string::npos || plus < last_folder || name.substr(0, length).ends_with(".json")) {
            break;
        }
        length = plus;
    }
    return length;
}

Profile load_from(const std::string& name_or_file, const fs::path& folder, std::size_t depth) {
    const std::size_t length = length_without_modifiers(name_or_file, folder);
    Profile profile = load_unmodified(name_or_file.substr(0, length), folder, depth);
    const std::vector<std::string_view> written = split(std::string_view(name_or_file).substr(length), '+');
    std::vector<std::string> known;
    const Modifier* last = nullptr;
    for (const Modifier& modifier : kModifiers) {  // The table's order gives one machine one name.
        known.emplace_back(modifier.name);
        if (std::ranges::any_of(written, [&](auto word) { return equal_ignoring_case(trim(word), modifier.name); })) {
            if (last != nullptr && last->field == modifier.field) {
                throw Error(fmt::format("There is no profile {}.", quote(name_or_file)),
                            fmt::format("+{} and +{} contradict each other.", last->name, modifier.name),
                            "leave one of them out.");
            }
            last = &modifier;
            profile.*modifier.field = modifier.value;
            profile.name += "+" + known.back();
        }
    }
    for (const std::string_view word : std::span(written).subspan(1)) {
        if (const auto meant = nearest(trim(word), known); !meant || !equal_ignoring_case(*meant, trim(word))) {
            throw Error(fmt::format("There is no profile {}.", quote(name_or_file)),
                        fmt::format("{} is not a modifier.", quote(word)),
                        meant ? fmt::format("did you mean +{}?", *meant) : "use +" + join(known, ", +") + ".");
        }
    }
    return profile;
}

}  // namespace

std::string absolute_profile(const std::string& name_or_file) {
    const std::string unmodified = name_or_file.substr(0, length_without_modifiers(name_or_file, {}));
    return built_in_profile(unmodified) ? name_or_file : absolute_path(name_or_file).string();
}

Profile load_profile(const std::string& name_or_file, const fs::path& folder) {
    return load_from(name_or_file, folder, 0);
}

Profile parse_profile(std::string_view text, const fs::path& file) { return parse_at(text, file, 0); }

std::string profile_text(const Profile& profile) {
    FieldWriter writer;
    Profile copy = profile;
    describe(writer, copy);
    return json_text(writer.json);
}

}  // namespace opennpu
