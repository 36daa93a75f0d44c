#include "tools/release/model_release.hpp"

#include <fmt/format.h>

#include "compat/platforms.hpp"
#include "tools/blobs/coverage.hpp"
#include "tools/terminal/terminal.hpp"
#include "tools/user_files/input_files.hpp"

namespace opennpu::cli {
namespace {

std::string key_of_member(const CompileTarget& target, const ModelKeys& keys) {
    return key_from({keys.source, std::to_string(target.key)});
}

Json member_json(const CompileTarget& target, const ModelKeys& keys) {
    Json member{{"platform", target.platform}, {"shape", target.shape_text}, {"shape_number", target.shape}};
    if (target.failure) {
        member["error"] = target.failure->what();
        return member;
    }
    member.update({{"error", nullptr},
                   {"key", key_of_member(target, keys)},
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

/// The virtual NPU on which to run what a platform gets. `chosen` is that of a virtual release, and serves if it is of
/// that platform, or if it `serves_all`.
std::string profile_to_run(const std::string& platform, const std::string& chosen, bool serves_all) {
    const auto* known = std::ranges::find(kPlatforms, platform, &Platform::architecture);
    const std::string own(known->profile.empty() ? "lunar-lake" : known->profile);
    if (chosen.empty()) {
        // Intel's own compiler has judged the model, so the table of its limits must not overrule it.
        return own + "+lenient";
    }
    const Profile profile = load_profile(chosen);
    return serves_all || architecture_of(profile.pci_id) == platform
               ? chosen
               : own + (profile.strict ? "" : "+lenient") + (profile.half_precision ? "" : "+f32");
}

}  // namespace

ModelRelease::ModelRelease(const ManifestModel& model, const Json& earlier, ReleaseContext& context)
    : model_(model),
      earlier_(earlier),
      context_(context),
      destination_(context.folder / (model.name + ".bundle")),
      keys_(model, context.tools) {
    require_no_input({destination_}, {}, {model.flags.model, model.config.path});
    OutputFiles::require_writable(destination_);
    if (earlier.is_null() || earlier["examined"] != keys_.samples) {
        const auto progress = show_progress(model.name + ": reading the model and its samples");
        samples();
    }
    if (reusable("build", keys_.build) == nullptr) {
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
           earlier_["build"]["checksum"] == key_of_file(destination_);
}

WriteContents ModelRelease::earlier_member(CompileTarget& target) const {
    std::size_t index = 0;
    for (const Json& member : earlier_["build"]["members"]) {
        if (member["error"].is_null() && member["key"] == key_of_member(target, keys_)) {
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
    const std::string& key = keys_.build;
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
            // If a member needs a repair that the table of limits lacks, all are compiled a second time with it.
            const char* fate = reused.contains(target.key) ? "is unchanged" : "is compiled";
            print_note(fmt::format("{}: {} for platform {} {} ({} of {})", model_.name, target.shape_text,
                                   target.platform, target.failure ? "FAILED" : fate, finished++ % targets.size() + 1,
                                   targets.size()));
            progress = show_progress(step());
        };
        bundle_ = compile_bundle(model_, targets, context_.files,
                                 {find_earlier, on_finished, /*goes_on_after_failure=*/true});
        for (const CompileTarget& target : targets) {
            result["members"].push_back(member_json(target, keys_));
        }
    } catch (const std::exception& error) {
        result["error"] = message_of(error);
    }
    if (!bundle_.empty()) {
        const BlobFile file(bundle_);
        result.update({{"bundle", destination_.filename().string()},
                       {"checksum", key_of_file(bundle_)},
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

std::vector<std::string> ModelRelease::platforms_in_order(const Json& build) const {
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
    std::vector<std::string> platforms;
    platforms.reserve(laptops.size());
    for (const auto& [platform, count] : laptops) {
        platforms.push_back(platform);
    }
    std::ranges::stable_sort(platforms, std::greater(), [&](const std::string& platform) { return laptops[platform]; });
    return platforms;
}

Json ModelRelease::run_shape(const ShapeRun& run, const Json& platforms) {
    const std::size_t count = run.samples.size();
    print_note(fmt::format("{}: running {} on {} sample{}", model_.name, run.shape_text, count, count == 1 ? "" : "s"));
    const auto progress = show_progress(model_.name + ": running");
    context_.findings.take();  // What was found before this run is not about it.
    Json outputs = Json::array();
    for (const OutputAccuracy& output : run_samples(model_, run)) {
        outputs.push_back(output.json());
    }
    return {{"name", run.shape_text + (platforms.is_null() ? "" : " for " + platforms.get<std::string>())},
            {"shape", run.shape_text},
            {"machine", load_profile(run.profile).name},
            {"samples", count},
            {"outputs", outputs},
            {"findings", context_.findings.take()}};
}

Json ModelRelease::measure_accuracy(const Json& build) {
    // Every virtual NPU computes alike, so platforms differ in their results only if they differ in their properties.
    std::map<std::string, std::vector<std::string>> groups;
    for (const std::string& platform : platforms_in_order(build)) {
        groups[model_.text_of_properties(platform)].push_back(platform);
    }
    std::vector<std::string> parts{keys_.samples, keys_.build, build["checksum"]};
    for (const auto& [properties, platforms] : groups) {
        parts.push_back(context_.profile.empty() || groups.size() > 1 ? platforms[0] : "");
    }
    return reused_or_done("accuracy", key_from(parts), [&](Json& result) {
        result["runs"] = Json::array();
        for (const auto& [properties, platforms] : groups) {
            const std::string profile = profile_to_run(platforms[0], context_.profile, groups.size() == 1);
            const Json label =
                groups.size() > 1 ? Json(join(std::set(platforms.begin(), platforms.end()), ", ")) : Json();
            for (const auto& [shape, text] : shapes_in(build)) {
                result["runs"].push_back(
                    run_shape({bundle_, profile, platforms[0], shape, text, samples()[shape]}, label));
            }
        }
    });
}

Json ModelRelease::view_one_shape(const Json& build) {
    const std::string platform = platforms_in_order(build).front();
    const std::map<std::size_t, std::string> shapes = shapes_in(build);
    const std::string key =
        key_from({keys_.samples, platform, Json(shapes).dump(-1, ' ', true, Json::error_handler_t::replace),
                  model_.text_of_properties(platform)});
    return reused_or_done("layers", key, [&](Json& result) {
        // The last shape is mostly the largest. One with samples says more than one with seeded values.
        const auto has_samples = [&](const auto& shape) { return !samples()[shape.first].empty(); };
        const auto with_samples = std::find_if(shapes.rbegin(), shapes.rend(), has_samples);
        const auto& [shape, text] = with_samples != shapes.rend() ? *with_samples : *shapes.rbegin();
        const auto progress = show_progress(model_.name + ": measuring the layers");
        result.update({{"shape", text}, {"on_samples", with_samples != shapes.rend()}});
        const LayerView view = view_layers_of(model_, shape, samples()[shape], platform);
        result.update(view.json());
        if (view.has_compiler_failed) {  // The next release asks the compiler again.
            result["key"] = nullptr;
        }
    });
}

Json ModelRelease::run() {
    Json entry{{"name", model_.name}, {"file", model_.file}, {"examined", keys_.samples}};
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
