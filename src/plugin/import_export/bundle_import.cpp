#include "plugin/import_export/bundle_import.hpp"

#include <fmt/core.h>

#include <set>

#include "compat/member_choice.hpp"
#include "formats/shape_texts.hpp"
#include "openvino/model/ports.hpp"
#include "plugin/import_export/portable_model.hpp"
#include "plugin/properties/option_table.hpp"

namespace opennpu {
namespace {

constexpr const char* kPortableAdvice = " Or make the bundle with --portable.";

/// The fingerprint of the model that the bundle was made from, or 0 if no member records it. The portable model cannot
/// give it, since its weights may have been rearranged. Throws `Error` if two members differ in it.
std::uint64_t fingerprint_of_members(const Bundle& bundle, const Source& file) {
    std::set<std::uint64_t> found;
    for (const BundleMember& member : bundle.members) {
        try {
            if (const auto origin = Container::read(member.in(file)).provenance) {
                found.insert(origin->identity.fingerprint);
            }
        } catch (const Error&) {  // A damaged member does not keep the others, or the portable model, from running.
        }
    }
    found.erase(0);
    if (found.size() > 1) {
        throw Error("The bundle's members are of different models.",
                    fmt::format("they have the fingerprints {:016x} and {:016x}.", *found.begin(), *found.rbegin()),
                    "make the bundle again.");
    }
    return found.empty() ? 0 : *found.begin();
}

ModelParcel import_member(const ImportJob& whole, const Bundle& bundle, const BundleMember& member) {
    member.trailer.read(whole.blob);  // Reading verifies the checksum.
    ImportJob job = whole;
    job.blob = member.in(whole.blob);
    job.payload_checksum = member.payload.checksum;
    std::string plain;
    if (member.takes_portable_weights) {
        job.open_weights = [&] {
            const PortableModel& model = bundle.portable.value();
            plain = model.encrypted ? decrypted(model.weights.read(whole.blob), job.settings.config) : "";
            return GivenWeights::in_bytes(model.encrypted ? Source(as_bytes(plain)) : model.weights.in(whole.blob),
                                          "the bundle's model");
        };
    }
    ModelParcel parcel = import_blob(job);
    parcel.bundle_member = member.requirements;
    return parcel;
}

/// Trying the next member, or calling the bundle unusable, would only hide such an error.
bool is_no_fault_of_the_bundle(const Error& error) {
    return error.kind() == ErrorKind::DeviceLost || error.kind() == ErrorKind::TimedOut ||
           error.kind() == ErrorKind::Killed;
}

std::shared_ptr<ov::ICompiledModel> import_best(const ImportJob& job, const std::string& wanted_shape,
                                                const std::function<Settings()>& compile_settings,
                                                const Finish& finish) {
    const Log log = job.settings.config.log();
    MachineFacts machine = job.settings.backend->device(job.settings.config).facts();
    const Bundle bundle = as_unusable_blob([&] { return Bundle::read(job.blob); });
    const std::uint64_t fingerprint = as_unusable_blob([&] { return fingerprint_of_members(bundle, job.blob); });
    const std::size_t shape = bundle.shape_named(wanted_shape);
    // Only the driver knows which kinds of payload it can execute, so no member is ruled out for its kind.
    machine.runs = MachineFacts::Runs::Both;
    std::string taken = kPortableMember;
    std::vector<std::string> reasons;
    std::string hint;
    const auto pass_over = [&](std::size_t index, const std::string& why, const std::string& remedy) {
        reasons.push_back(fmt::format("member {}: {}", index, why));
        hint = hint.empty() ? remedy : hint;
    };
    const bool skips_members = job.settings.config.get<bool>(Key("OPENNPU_PORTABLE_ONLY"));
    for (const auto& [index, judgement] :
         skips_members ? std::vector<RankedMember>() : rank_members(bundle, shape, machine)) {
        const BundleMember& member = bundle.members[index];
        if (judgement.verdict == Verdict::Unsupported) {
            pass_over(index, judgement.detail(), judgement.hint() + kPortableAdvice);
            continue;
        }
        try {
            log.debug(fmt::format("import: member {} of a bundle, {}", index, member.requirements));
            return finish(import_member(job, bundle, member));
        } catch (const Error& error) {
            if (is_no_fault_of_the_bundle(error)) {
                throw;
            }
            // The driver has accepted this member but cannot execute it, as with a real payload on the virtual NPU. It
            // is reported as the member that was taken, and the portable model computes in its place.
            if (error.kind() == ErrorKind::NotExecutable && bundle.portable) {
                taken = member.requirements;
                break;
            }
            log.warning(fmt::format("member {} of the bundle was refused. {}", index, error.reason()));
            pass_over(index, error.reason(),
                      error.hint() + (error.kind() == ErrorKind::NotExecutable ? kPortableAdvice : ""));
        }
    }
    if (bundle.portable) {
        try {
            ModelParcel parcel = compile_portable(job, *bundle.portable, shape, compile_settings());
            parcel.bundle_member = taken;
            parcel.provenance.identity = {.fingerprint = fingerprint};
            return finish(std::move(parcel));
        } catch (const Error& error) {
            if (is_no_fault_of_the_bundle(error)) {
                throw;
            }
            reasons.push_back("the portable model: " + error.reason());
            hint = error.hint();
        }
    }
    throw unusable_blob(Error("No member of the bundle runs on this NPU.", join(reasons, "\n  "), hint));
}

}  // namespace

std::shared_ptr<ov::ICompiledModel> import_bundle(const ImportJob& job,
                                                  const std::function<Settings()>& compile_settings,
                                                  const Finish& finish) {
    const auto& wanted_shape = job.settings.config.get<std::string>(Key("OPENNPU_SHAPE"));
    auto compiled = import_best(job, wanted_shape, compile_settings, finish);
    if (!wanted_shape.empty()) {  // Only the model itself shows the shape of a bundle that has just one.
        choose_shape({describe_ports(compiled->inputs())}, wanted_shape);
    }
    return compiled;
}

}  // namespace opennpu
