#include "tools/release/model_release.hpp"

#include <fmt/format.h>

#include "base/checksum.hpp"
#include "base/wire.hpp"
#include "compat/platforms.hpp"
#include "os/files.hpp"
#include "tools/blobs/coverage.hpp"
#include "tools/terminal/terminal.hpp"
#include "tools/user_files/input_files.hpp"
#include "tools/user_files/sample_files.hpp"

namespace opennpu::cli {
namespace {

std::string key_from(const std::vector<std::string>& parts) {
    return fmt::format("{:016x}", checksum(as_bytes(wire::pack(parts))));
}

/// Paths are left out of each key, so that a checkout in another folder finds its work done.
std::string key_of_source(const ManifestModel& model, const std::string& tools) {
    EditFlags edits = model.flags.edits;
    std::vector<std::filesystem::path> files = files_of_edits(edits);
    for (std::string& item : edits.frozen) {
        const std::size_t equals = item.rfind('=');
        const bool names_a_file = std::ranges::count(files, std::filesystem::path(item.substr(equals + 1))) != 0;
        item.resize(names_a_file ? equals : item.size());
    }
    const bool is_folder = std::filesystem::is_directory(model.flags.model);  // A TensorFlow model is.
    if (is_folder) {
        const std::filesystem::recursive_directory_iterator inside(model.flags.model);
        std::ranges::copy(std::set<std::filesystem::path>(begin(inside), end(inside)), std::back_inserter(files));
    } else {
        std::ranges::copy(files_of_model(model.flags.model), std::back_inserter(files));
    }
    std::vector parts{tools, wire::pack(edits), wire::pack(model.flags.several_shapes), wire::pack(model.flags.split),
                      model.config.text()};
    for (const std::filesystem::path& file : files) {
        std::error_code ignored;
        parts.push_back(std::filesystem::is_regular_file(file, ignored) ? checksum_text_of(file) : "");
    }
    return key_from(parts);
}

/// The limits' numbers are left out, since each metric is measured whatever they are.
std::string key_of_samples(const ManifestModel& model) {
    std::vector parts{wire::pack(model.pictures)};
    for (const MetricLimit& limit : model.limits) {
        parts.push_back(limit.output + " " + limit.kind->name);
    }
    for (const std::filesystem::path& sample : model.samples) {
        parts.push_back(sample.filename().string() + checksum_text_of(sample));
        parts.push_back(model.expected.empty() ? "" : checksum_text_of(expected_file_of(sample, model.expected)));
    }
    return key_from(parts);
}

std::string key_of_build(const ManifestModel& model, const std::string& source_key) {
    std::vector parts{source_key};
    for (const std::string& platform : model.flags.platforms) {
        parts.push_back(platform + ConfigText{.entries = model.properties_of(platform)}.text());
    }
    return key_from(parts);
}

std::string key_of_member(const CompileTarget& target, const std::string& tools) {
    return key_from({tools, std::to_string(target.key)});
}

Json member_json(const CompileTarget& target, const std::string& tools) {
    Json member{{"platform", target.platform}, {"shape", target.shape_text}, {"shape_number", target.shape}};
    if (target.failure) {
        member["error"] = target.failure->what();
        return member;
    }
    member.update({{"error", nullptr},
                   {"key", key_of_member(target, tools)},
                   {"size", target.size},
                   {"estimate_ms", or_null(target.estimate_ms)},
                   {"weightless", Requirements::parse(target.requirements).needs_weights},
                   {"requirements", target.requirements},
                   {"notes", target.notes}});
    member.update(Json::parse(target.cures.json()));
    return member;
}

/// The value of OPENNPU_SHAPE for each shape that the bundle has, by its place in the manifest.
std::map<std::size_t, std::string> shapes_in(const Json& build) {
    std::map<std::size_t, std::string> shapes;
    for (const Json& member : build["members"]) {
        if (member["error"].is_null()) {
            shapes[member["shape_number"]] = member["shape"];
        }
    }
    return shapes;
}

/// The virtual NPU that runs a bundle for hardware. Intel's own compiler has judged the model by then, so the table of
/// its limits must not overrule that.
std::string profile_to_run(const std::string& platform) {
    const auto* known = std::ranges::find(kPlatforms, platform, &Platform::architecture);
    return std::string(known->profile.empty() ? "lunar-lake" : known->profile) + "+lenient";
}

}  // namespace

std::string checksum_text_of(const std::filesystem::path& file) {
    std::ifstream stream = open_file(file, "The file");
    return fmt::format("{:016x}", Source(stream).checksum());
}

ModelRelease::ModelRelease(const ManifestModel& model, const Json& earlier, ReleaseContext& context)
    : model_(model), earlier_(earlier), context_(context), destination_(context.folder / (model.name + ".bundle")) {
    require_no_input({destination_}, {}, {model.flags.model, model.config.path});
    OutputFiles::require_writable(destination_);
    source_key_ = key_of_source(model, context.tools);
    samples_key_ = key_of_samples(model);
    if (earlier.is_null() || earlier["examined"] != key_from({source_key_, samples_key_})) {
        const auto progress = show_progress(model.name + ": reading the model and its samples");
        samples();
    }
    if (reusable("build", key_of_build(model, source_key_)) == nullptr) {
        examine_properties(model, context.profile);
    }
}

const SamplesByShape& ModelRelease::samples() { return samples_ ? *samples_ : samples_.emplace(examine_model(model_)); }

const Json* ModelRelease::reusable(const char* step, const std::string& key) const {
    const Json* result = earlier_.is_null() || earlier_[step].is_null() ? nullptr : &earlier_[step];
    return result != nullptr && (*result)["key"] == key && (*result)["error"].is_null() ? result : nullptr;
}

Json ModelRelease::reused_or_done(const char* step, const std::string& key, const std::function<void(Json&)>& work) {
    if (const Json* earlier = reusable(step, key)) {
        return *earlier;
    }
    redone_.emplace_back(step);
    Json result{{"key", key}, {"error", nullptr}};
    try {
        work(result);
    } catch (const std::exception& error) {
        result["error"] = message_of(error);
    }
    return result;
}

bool ModelRelease::is_earlier_bundle_whole() const {
    std::error_code ignored;
    return !earlier_.is_null() && std::filesystem::is_regular_file(destination_, ignored) &&
           earlier_["build"]["checksum"] == checksum_text_of(destination_);
}

WriteContents ModelRelease::earlier_member(CompileTarget& target) const {
    std::size_t index = 0;
    for (const Json& member : earlier_["build"]["members"]) {
        if (member["error"].is_null() && member["key"] == key_of_member(target, context_.tools)) {
            target.requirements = member["requirements"];
            target.notes = member["notes"];
            target.cures = ModelReport::from_json(member.dump());
            return [path = destination_, index](std::ostream& out) {
                const BlobFile file(path);
                file.own_bundle().value().members.at(index).in(file.bytes()).write_to(out);
            };
        }
        index += member["error"].is_null() ? 1 : 0;
    }
    return nullptr;
}

Json ModelRelease::build() {
    const std::string key = key_of_build(model_, source_key_);
    const bool has_earlier = is_earlier_bundle_whole();
    const auto has_failed = [](const Json& member) { return !member["error"].is_null(); };
    if (const Json* earlier = has_earlier ? reusable("build", key) : nullptr;
        earlier != nullptr && std::none_of((*earlier)["members"].begin(), (*earlier)["members"].end(), has_failed)) {
        bundle_ = destination_;
        return *earlier;
    }
    redone_.emplace_back("build");
    Json result{{"key", key},      {"error", nullptr},         {"bundle", nullptr},      {"checksum", nullptr},
                {"size", nullptr}, {"portable_size", nullptr}, {"fingerprint", nullptr}, {"members", Json::array()}};
    try {
        CompileFlags flags = model_.flags;
        flags.output = destination_;
        flags.profiles.assign(context_.profile.empty() ? 0 : 1, context_.profile);
        std::vector<CompileTarget> targets = plan_targets(flags, /*is_raw=*/false, /*is_weightless=*/true, {});
        for (CompileTarget& target : targets) {
            target.own_properties = model_.properties_of(target.platform);
        }
        std::size_t finished = 0;
        std::set<std::uint64_t> reused;
        const auto step = [&] { return fmt::format("{}: compiling {} members", model_.name, targets.size()); };
        std::jthread progress = show_progress(step());
        const auto find_earlier = [&](CompileTarget& target) {
            WriteContents earlier = has_earlier ? earlier_member(target) : nullptr;
            if (earlier) {
                reused.insert(target.key);
            }
            return earlier;
        };
        const auto on_finished = [&](const CompileTarget& target) {
            progress = {};
            const char* fate = reused.contains(target.key) ? "is unchanged" : "is compiled";
            print_note(fmt::format("{}: {} for platform {} {} ({} of {})", model_.name, target.shape_text,
                                   target.platform, target.failure ? "FAILED" : fate, finished++ % targets.size() + 1,
                                   targets.size()));
            progress = show_progress(step());
        };
        bundle_ = compile_bundle(model_, targets, context_.files,
                                 {find_earlier, on_finished, /*goes_on_after_failure=*/true});
        for (const CompileTarget& target : targets) {
            result["members"].push_back(member_json(target, context_.tools));
        }
    } catch (const std::exception& error) {
        result["error"] = message_of(error);
    }
    if (!bundle_.empty()) {
        const BlobFile file(bundle_);
        result.update({{"bundle", destination_.filename().string()},
                       {"checksum", checksum_text_of(bundle_)},
                       {"size", file.size()},
                       {"portable_size", file.own_bundle().value().portable.value().size()},
                       {"fingerprint", fingerprint_text(fingerprint_in(file, file.read()))}});
    }
    return result;
}

Json ModelRelease::judge_fleet(const Json& build) {
    const Manifest& manifest = context_.manifest;
    std::map<std::string, const Json*> known;
    if (!earlier_.is_null()) {
        for (const Json& machine : earlier_["fleet"]["machines"]) {
            if (machine.contains("key") && machine["outcome"] != "not_judged") {
                known[machine["key"]] = &machine;
            }
        }
    }
    const auto progress = show_progress(model_.name + ": judging the fleet");
    std::optional<Candidate> candidate;
    std::vector<Json> outcomes;
    for (const FleetMachine& machine : manifest.machines) {
        if (!machine.profile) {
            outcomes.push_back(outcome_without_profile(machine));
            continue;
        }
        if (shapes_in(build).size() != shapes_of(model_.flags).size()) {
            outcomes.push_back(
                outcome_json({Judgement::unsupported({"bundle", "a bundle with each shape", "that one has not compiled",
                                                      "see why the compile has failed."})}));
            continue;
        }
        const std::string key = key_from({context_.tools, build["checksum"], profile_text(*machine.profile),
                                          manifest.plugin ? manifest.plugin->release() : ""});
        if (!known.contains(key) && !candidate) {
            redone_.emplace_back("fleet");
            candidate.emplace(Candidate::from_file(bundle_, {})).plugin = manifest.plugin;
        }
        outcomes.push_back(known.contains(key) ? *known[key] : outcome_json(candidate->on(*machine.profile)));
        outcomes.back()["key"] = key;
    }
    return coverage_json(manifest.machines, outcomes);
}

std::string ModelRelease::main_platform(const Json& build) const {
    std::map<std::string, std::uint64_t, std::less<>> laptops;
    for (const Json& member : build["members"]) {
        if (member["error"].is_null()) {
            laptops[member["platform"]] = 0;
        }
    }
    for (const FleetMachine& machine : context_.manifest.machines) {
        if (const auto found = laptops.find(architecture_of(machine.profile ? machine.profile->pci_id : 0));
            found != laptops.end()) {
            found->second += machine.laptops;
        }
    }
    return std::ranges::max_element(laptops, {}, [](const auto& platform) { return platform.second; })->first;
}

Json ModelRelease::measure_accuracy(const Json& build) {
    const std::string profile = context_.profile.empty() ? profile_to_run(main_platform(build)) : context_.profile;
    const std::string name = load_profile(profile).name;
    return reused_or_done(
        "accuracy", key_from({source_key_, samples_key_, build["checksum"], name}), [&](Json& result) {
            result.update({{"machine", name}, {"shapes", Json::array()}});
            context_.findings.take();  // Those of a compile are in the report as its result.
            for (const auto& [shape, text] : shapes_in(build)) {
                const std::vector<std::filesystem::path>& own = samples()[shape];
                print_note(fmt::format("{}: running {} on {} sample{}", model_.name, text, own.size(),
                                       own.size() == 1 ? "" : "s"));
                const auto progress = show_progress(model_.name + ": running");
                Json outputs = Json::array();
                for (const OutputAccuracy& output : run_samples(model_, {bundle_, profile, shape, text, own})) {
                    outputs.push_back(output.json());
                }
                result["shapes"].push_back({{"shape", text},
                                            {"samples", own.size()},
                                            {"outputs", outputs},
                                            {"findings", context_.findings.take()}});
            }
        });
}

Json ModelRelease::view_one_shape(const Json& build) {
    const std::string platform = main_platform(build);
    const std::map<std::size_t, std::string> shapes = shapes_in(build);
    const std::string key = key_from({source_key_, samples_key_, platform, std::to_string(shapes.size()),
                                      ConfigText{.entries = model_.properties_of(platform)}.text()});
    return reused_or_done("layers", key, [&](Json& result) {
        // The last shape is mostly the largest. One with samples says more than one with seeded values.
        const auto has_samples = [&](const auto& shape) { return !samples()[shape.first].empty(); };
        const auto with_samples = std::find_if(shapes.rbegin(), shapes.rend(), has_samples);
        const auto& [shape, text] = with_samples != shapes.rend() ? *with_samples : *shapes.rbegin();
        const auto progress = show_progress(model_.name + ": measuring the layers");
        result.update({{"shape", text}, {"on_samples", with_samples != shapes.rend()}});
        result.update(view_layers_of(model_, shape, samples()[shape], platform).json());
    });
}

Json ModelRelease::run() {
    Json entry{{"name", model_.name}, {"file", model_.file}, {"examined", key_from({source_key_, samples_key_})}};
    const Json built = build();
    entry["build"] = built;
    entry["fleet"] = judge_fleet(built);
    entry["accuracy"] = bundle_.empty() ? Json() : measure_accuracy(built);
    entry["layers"] = bundle_.empty() ? Json() : view_one_shape(built);
    entry["redone"] = redone_;
    if (redone_.empty()) {
        print_note(model_.name + ": nothing has changed");
    }
    return entry;
}

}  // namespace opennpu::cli
