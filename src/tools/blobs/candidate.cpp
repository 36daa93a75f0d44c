#include "tools/blobs/candidate.hpp"

#include <fmt/core.h>

#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compat/borrowed_figures.hpp"
#include "compat/member_choice.hpp"
#include "compat/stated_requirements.hpp"
#include "formats/foreign_bundle.hpp"
#include "formats/shape_texts.hpp"
#include "os/files.hpp"

namespace opennpu {
namespace {

void add_reason(Judgement& judgement, Reason reason) {
    if (judgement.verdict != Verdict::Unsupported) {
        judgement.verdict = Verdict::Unsupported;
        judgement.reasons.clear();
    }
    judgement.reasons.push_back(std::move(reason));
}

/// Adds the lack of memory to a judgement. A profile with no figure for its memory is taken to have enough.
Judgement with_memory(Judgement judgement, std::uint64_t needed, const Profile& machine) {
    if (const std::uint64_t memory = machine.memory_total(); memory != 0 && needed > memory) {
        add_reason(judgement, {"memory", fmt::format("at least {} of memory", human_size(needed)), human_size(memory),
                               "use smaller weights or shapes on this machine."});
    }
    return judgement;
}

std::string compiler_note(const Profile& machine, const IntelPlugin& intel) {
    if (!intel.prefers_own_compiler(machine)) {
        return fmt::format("under OpenVINO {}, the driver's compiler {} compiles the portable model.", intel.release(),
                           machine.compiler.value().version.short_text());
    }
    return fmt::format("under OpenVINO {}, the {}'s compiler {} compiles the portable model.", intel.release(),
                       machine.system == System::Windows ? "wheel" : "plugin",
                       machine.plugin_compiler.value().version.short_text());
}

/// The key includes the ports, since an application cannot use the same model with other types or shapes.
std::string key_of_model(std::span<const Blob> parts) {
    std::string key;
    for (const Blob& part : parts) {
        key += fingerprint_text(part.fingerprint());
        for (const auto* ports : {&part.model.inputs, &part.model.outputs}) {
            for (const Port& port : *ports) {
                key += fmt::format(" {} {} {}", port.label(), port.type, port.shape_text());
            }
            key += ";";
        }
    }
    return key;
}

}  // namespace

void Candidate::take_descriptor(const std::string& descriptor) {
    if (descriptor.empty()) {
        fixed = Judgement::without_descriptor();
    } else {
        needs.push_back(Descriptor::parse(descriptor));
    }
}

void Candidate::take_origin(const Blob& blob) {
    if (blob.container) {
        origins_.emplace(blob.container->metadata.version, blob.container->metadata.openvino);
    }
    is_split_ = is_split_ || (blob.provenance() != nullptr && blob.provenance()->report.is_split);
}

void Candidate::identify_model(const BlobFile& file, const std::vector<Blob>& blobs) {
    fingerprint = fingerprint_in(file, blobs);
    if (alternatives) {
        model_key = key_of_model({std::ranges::find(blobs, fingerprint, &Blob::fingerprint), 1});
        for (const std::vector<Port>& inputs : alternatives->shapes) {
            model_key += shapes_text(inputs);
        }
    } else if (const auto seal = file.seal()) {  // NPUW splits a model in another way for each platform.
        model_key = fmt::format("NPUW {} {}", fingerprint, seal->identity.inputs_checksum);
        for (const WeightRange& weight : seal->identity.weights.ranges) {
            shared_memory_ += weight.size;
        }
    } else if (!blobs[0].model.outputs.empty() && wrapped_models_.empty()) {
        model_key = key_of_model(blobs);
    }
}

void Candidate::read(const std::filesystem::path& path, Scrutiny scrutiny) {
    const BlobFile file(path);
    is_understood = file.starts_with_payload();
    wrapped_models_ = file.wrapped_models();
    for (const WrappedIr& model : wrapped_models_) {
        notes.push_back(model.note());
    }
    if (file.is_uncompiled()) {
        model_name = wrapped_models_[0].name;
        damaged = false;
    } else {
        read_blobs(file, scrutiny);
    }
    take_compatibility_info(file.compatibility_info());
}

/// An application asks ONNX Runtime about this text before it loads the model, so a machine must meet it as well as the
/// blobs. Where it states no requirements, the blobs alone decide.
void Candidate::take_compatibility_info(std::string_view info) {
    const StatedRequirements stated = StatedRequirements::read(info);
    if (stated.fixed && stated.fixed->verdict == Verdict::NotApplicable) {
        unjudged_part_ = stated.fixed->reasons.at(0);
    } else if (stated.fixed) {
        fixed = stated.fixed;
    } else if (!stated.descriptor.empty()) {
        take_descriptor(stated.descriptor);
    }
}

void Candidate::read_blobs(const BlobFile& file, Scrutiny scrutiny) {
    const std::optional<NpuwSeal> seal = file.seal();
    if (seal && scrutiny.verify) {
        seal->verify(file.bytes());
    }
    const std::vector<Blob> blobs = file.read();
    is_understood = file.bundle_kind() == nullptr;
    is_wrapped_ = file.bundle_kind() != nullptr || file.is_cache_entry();
    model_name = blobs[0].model.name;
    raw = !blobs[0].container;
    for (const Blob& blob : scrutiny.verify ? std::span(blobs) : std::span<const Blob>()) {
        blob.require_whole(scrutiny);
        blob.verify();
    }
    alternatives = file.own_bundle();
    if (alternatives && scrutiny.verify) {
        alternatives->verify(file.bytes());
    }
    damaged = false;

    identify_model(file, blobs);
    if (has_parts_for_other_devices(file.bytes())) {
        unjudged_part_ = Reason{"other_devices", "its CPU part to be judged", "only that its NPU parts fit",
                                "import it on that machine, or ship the model and compile it there."};
        notes.emplace_back(
            "its part for the CPU or another device is not judged. The CPU plugin imports its part only with the "
            "OpenVINO release and the kind of processor that wrote it.");
    }
    const bool is_one_blob = blobs.size() == 1 && !alternatives && !unjudged_part_ && wrapped_models_.empty();
    estimate_ms = is_one_blob ? blobs[0].estimate_ms : std::nullopt;
    for (const Blob& blob : blobs) {
        for (std::string& note : blob.notes(scrutiny)) {
            if (std::count(notes.begin(), notes.end(), note) == 0) {
                notes.push_back(std::move(note));
            }
        }
        take_origin(blob);
        host_executed = host_executed || blob.is_host_executed;
        member_estimates_.push_back(blob.estimate_ms);
        // NPUW gives weights to its parts as inputs, so those would count twice.
        member_memory_.push_back(seal ? blob.payload_size : blob.least_memory());
        take_descriptor(alternatives ? alternatives->members[needs.size()].needs.text() : blob.descriptor);
    }
}

Candidate Candidate::from_file(const std::filesystem::path& path, Scrutiny scrutiny) {
    open_file(path, "The blob");
    Candidate candidate;
    candidate.name = path.string();
    candidate.model_key = "file " + candidate.name;  // Until its ports are read, nothing can stand in for it.
    candidate.damaged = true;
    try {
        candidate.read(path, scrutiny);
    } catch (const Error& error) {
        candidate.fixed = Judgement::unreadable(error);
        candidate.damaged = candidate.damaged && error.kind() != ErrorKind::UnsupportedFormat;
    }
    return candidate;
}

Candidate Candidate::from_requirements(const std::string& text) {
    Candidate candidate;
    candidate.name = trim(text);
    const StatedRequirements stated = StatedRequirements::read(text);
    candidate.notes = stated.notes;
    if (stated.metadata) {
        candidate.origins_.emplace(stated.metadata, stated.openvino);
    }
    try {
        candidate.fixed = stated.fixed;
        if (!stated.fixed) {
            candidate.take_descriptor(stated.descriptor);
        }
    } catch (const Error& error) {
        candidate.fixed = Judgement::unreadable(error);
    }
    return candidate;
}

Assessment Candidate::all_members_on(const Profile& machine) const {
    Judgement judgement;
    for (auto member = needs.begin(); member != needs.end() && judgement.verdict == Verdict::Supported; ++member) {
        judgement = judge(*member, machine.facts());
    }
    // The larger size counts, not the sum: an NPUW seal also lists the weights that are compiled into the parts.
    const std::uint64_t of_members = std::reduce(member_memory_.begin(), member_memory_.end(), std::uint64_t{0});
    judgement = with_memory(std::move(judgement), std::max(of_members, shared_memory_), machine);
    for (auto model = wrapped_models_.begin();
         model != wrapped_models_.end() && judgement.verdict != Verdict::Unsupported; ++model) {
        if (Judgement of_model = wrapped_model_on(*model, machine); of_model.verdict != Verdict::Supported) {
            judgement = std::move(of_model);
        }
    }
    if (judgement.verdict == Verdict::Supported && unjudged_part_) {
        judgement = {Verdict::NotApplicable, {*unjudged_part_}};
    }
    Assessment result{
        judgement, wrapped_models_.empty() ? std::optional<std::size_t>(0) : std::nullopt, {}, estimate_ms};
    for (const Descriptor& member : needs) {
        result.borrowed.merge(borrowed_behind(judgement, member, machine));
    }
    if (!wrapped_models_.empty()) {
        result.borrowed.merge(borrowed_behind_compile(judgement, kCompilerFigure, machine));
    }
    return result;
}

const Judgement& Candidate::trial_of(const PortableTrial& trial, Profile machine) const {
    // A fleet has many builds of a Windows driver that we judge as the same older one, and one trial serves them all.
    // Their profiles differ only in the name and the driver's number, which no compile depends on.
    if (!machine.judged_as.empty() && machine.system == System::Windows) {
        machine.name = machine.name.substr(0, machine.name.find('@') + 1) + machine.judged_as;
        machine.driver.value().version = 1;
    }
    const auto [result, is_new] = trials_.try_emplace({trial, profile_text(machine)});
    if (is_new) {
        result->second = try_portable_model(trial, machine);
    }
    return result->second;
}

Judgement Candidate::wrapped_model_on(const WrappedIr& model, const Profile& machine) const {
    if (model.obstacle) {
        return Judgement::unsupported(*model.obstacle);
    }
    if (Judgement memory = with_memory({}, model.weights_size, machine); memory.verdict != Verdict::Supported) {
        return memory;
    }
    Judgement judgement = trial_of({.file = model.file, .repairs = false}, machine);
    // The application may give the provider fixed shapes, or have it split a language model, and the file shows
    // neither.
    if (judgement.verdict == Verdict::Unsupported && model.has_dynamic_input()) {
        judgement.verdict = Verdict::NotApplicable;
        judgement.reasons.insert(judgement.reasons.begin(),
                                 {"shape", "the shapes that the application gives it to be judged", "dynamic inputs",
                                  "run the application under `opennpu exec`, or the .xml with `opennpu run --shape`."});
    }
    return judgement;
}

Judgement Candidate::portable_model_on(const Profile& machine, bool repairs, std::size_t shape) const {
    const PortableModel& model = alternatives.value().portable.value();
    if (Judgement memory = with_memory({}, model.weights.size, machine); memory.verdict != Verdict::Supported) {
        return memory;
    }
    if (model.encrypted) {
        return {Verdict::NotApplicable,
                {{"compiler", "its portable model to be judged", "that it is encrypted",
                  "check the bundle from before its encryption."}}};
    }
    return trial_of({name, repairs, alternatives->shapes.empty() ? "" : shapes_text(alternatives->shapes[shape])},
                    machine);
}

Assessment Candidate::worst_shape_on(const Profile& machine, const std::optional<IntelPlugin>& intel) const {
    const Bundle& bundle = alternatives.value();
    std::vector<Assessment> all;
    all.reserve(bundle.shape_count());
    for (std::size_t shape = 0; shape < bundle.shape_count(); ++shape) {
        all.push_back(best_member_on(machine, intel, shape));
    }
    const auto worst = std::ranges::min_element(all, {}, [](const Assessment& each) {
        return std::tuple(each.judgement.verdict != Verdict::Unsupported, each.is_supported(), each.member.has_value());
    });
    Assessment result = *worst;
    std::ranges::transform(all, std::back_inserter(result.members), &Assessment::member);
    if (all.size() > 1) {
        result.estimate_ms.reset();
        for (Reason& reason : result.judgement.reasons) {
            reason.needed += " for the shape " + printable(shapes_text(bundle.shapes[worst - all.begin()]));
        }
    }
    return result;
}

Assessment Candidate::best_member_on(const Profile& machine, const std::optional<IntelPlugin>& intel,
                                     std::size_t shape) const {
    Borrowed borrowed;
    std::vector<RankedMember> ranked = rank_members(alternatives.value(), shape, machine.facts());
    for (RankedMember& member : ranked) {
        member.judgement = with_memory(std::move(member.judgement), member_memory_[member.index], machine);
        borrowed.merge(borrowed_behind(member.judgement, alternatives->members[member.index].needs, machine));
        if (member.judgement.verdict != Verdict::Unsupported) {
            const std::size_t index = member.index;
            return {member.judgement, index, alternatives->members[index].requirements, member_estimates_[index],
                    borrowed};
        }
    }
    if (alternatives->portable && (machine.compiler || machine.has_plugin_compiler())) {
        Judgement judgement = portable_model_on(machine, /*repairs=*/!intel, shape);
        judgement.notes.emplace_back("no member fits this machine, so it compiles the portable model.");
        const bool is_in_plugin = intel.value_or(IntelPlugin::newest()).prefers_own_compiler(machine);
        borrowed.merge(
            borrowed_behind_compile(judgement, is_in_plugin ? kPluginCompilerFigure : kCompilerFigure, machine));
        Assessment result{std::move(judgement), std::nullopt, kPortableMember, std::nullopt, borrowed};
        if (intel) {
            result.assumptions.push_back(compiler_note(machine, *intel));
        }
        return result;
    }
    Judgement judgement = ranked[0].judgement;
    for (const RankedMember& other : std::span(ranked).subspan(1)) {
        judgement.reasons.push_back(other.judgement.reasons.at(0));
    }
    return {.judgement = std::move(judgement), .borrowed = borrowed};
}

void Candidate::judge_import(const IntelPlugin& intel, Assessment& result) const {
    if (alternatives || (is_split_ && !is_wrapped_)) {
        result.assumptions.push_back(
            fmt::format("Intel's plugin cannot import a {}, so the application must load it with {}.",
                        alternatives ? "bundle" : "split blob", kLoaderNames));
        return;
    }
    for (const auto& [metadata, writer] : origins_) {
        if (auto refusal = intel.refusal_of(metadata, writer, /*loader_helps=*/!is_wrapped_)) {
            add_reason(result.judgement, std::move(*refusal));
            result.borrowed.clear();  // No figure of the machine would change this refusal.
            return;
        }
    }
}

Assessment Candidate::fit_on(const Profile& machine, const std::optional<IntelPlugin>& intel) const {
    if (fixed) {
        return {*fixed};
    }
    return alternatives ? worst_shape_on(machine, intel) : all_members_on(machine);
}

Assessment Candidate::on(const Profile& machine) const {
    if (!machine.driver) {
        return {Judgement::unsupported({"device", "an NPU with a driver", "none", "install the NPU driver."})};
    }
    const bool assumes_release = !plugin && machine.system == System::Windows;
    const std::optional<IntelPlugin> intel = assumes_release ? IntelPlugin::newest() : plugin;
    const std::optional<Profile> view = intel ? std::optional(intel->view_of(machine)) : std::nullopt;
    const Profile& seen = view ? *view : machine;
    Assessment result = fit_on(seen, intel);
    // A blob without a descriptor cannot be judged against the machine, but the plugin may still refuse it.
    if (intel && (!fixed || fixed->verdict == Verdict::NotApplicable)) {
        judge_import(*intel, result);
    }
    if (assumes_release && result.judgement.verdict != Verdict::Unsupported) {
        result.assumptions.push_back(
            fmt::format("no OpenVINO release was named, so it is judged for Intel's plugin of {}.", intel->release()));
    }
    if (!machine.judged_as.empty()) {
        result.assumptions.push_back(
            fmt::format("this build of the driver is not known, so it is judged as {}, the nearest older one.",
                        printable(machine.judged_as)));
    }
    if (!result.borrowed.empty()) {
        result.assumptions.push_back(borrowed_note(result.judgement.verdict, result.borrowed, seen));
    }
    if (!result.is_supported()) {
        result.member_name.clear();
    }
    result.judgement.notes.insert(result.judgement.notes.end(), notes.begin(), notes.end());
    std::ranges::copy(result.assumptions, std::back_inserter(result.judgement.notes));
    return result;
}

bool Candidate::is_virtual() const { return std::ranges::any_of(needs, &Descriptor::is_virtual); }

}  // namespace opennpu
