#include "compat/judgement.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compat/platforms.hpp"

namespace opennpu {
std::string count_of_tiles(std::uint32_t tiles) { return fmt::format("{} tile{}", tiles, tiles == 1 ? "" : "s"); }

std::string_view verdict_name(Verdict verdict) {
    return std::array{"NOT_APPLICABLE", "SUPPORTED", "UNSUPPORTED"}.at(static_cast<std::size_t>(verdict));
}

std::string Reason::text() const { return fmt::format("it needs {}; found {}", needed, found); }

Judgement Judgement::unreadable(const Error& error) {
    std::string_view found = error.detail();
    found.remove_suffix(found.ends_with('.') ? 1 : 0);
    return unsupported({"format", "to be readable", fmt::format("that {}", found), error.hint()});
}

Judgement Judgement::without_descriptor() {
    return {Verdict::NotApplicable,
            {{"descriptor", "a descriptor to be judged", "none", "import the blob to learn, or compile it again."}}};
}

std::string Judgement::detail() const {
    std::vector<std::string> lines;
    lines.reserve(reasons.size());
    for (const Reason& reason : reasons) {
        lines.push_back(reason.text() + ".");
    }
    return join(lines, "\n  Also, ");
}

std::string Judgement::hint() const { return reasons.empty() ? "" : reasons.front().remedy; }

Judgement judge(const Descriptor& needs, const MachineFacts& machine) {
    std::vector<Reason> failed;
    std::vector<Reason> unknown;
    if (needs.is_virtual && machine.runs == MachineFacts::Runs::RealBlobs) {
        failed.push_back({"virtual", "a virtual NPU, being a virtual blob", "real hardware",
                          "compile the model with Intel's compiler."});
    } else if (!needs.is_virtual && machine.runs == MachineFacts::Runs::VirtualBlobs) {
        failed.push_back({"virtual", "real hardware, being a real NPU blob", "a virtual NPU",
                          "compile the model on the virtual NPU, or judge this blob with `opennpu check`."});
    }
    // A blob for another platform fails the later requirements as a matter of course, so they share its remedy.
    std::optional<std::string> platform_remedy;
    if (machine.platform == kAutoDetect) {
        unknown.push_back({"platform", "platform " + needs.platform, "a device that OpenNPU does not know",
                           "import the blob to learn."});
    } else if (needs.platform != machine.platform) {
        platform_remedy = fmt::format("compile the model with NPU_PLATFORM={}.", machine.platform);
        failed.push_back({"platform", "platform " + needs.platform, machine.platform, *platform_remedy});
    }
    if (needs.tiles > machine.tiles) {
        failed.push_back(
            {"tiles", count_of_tiles(*needs.tiles), count_of_tiles(machine.tiles),
             platform_remedy.value_or(fmt::format("compile the model with NPU_TILES={}.", machine.tiles))});
    }
    // The rule is that of Intel's ELF loader: vpux_elf/core/src/utils/version.cpp in openvinotoolkit/npu_plugin_elf.
    const auto judge_version = [&](const char* requirement, const char* label, auto needed, Version found) {
        if (!needed || (needed->major != 0 && needed->major == found.major && needed->minor <= found.minor)) {
            return;
        }
        const std::string need = fmt::format("{} {}", label, needed->short_text());
        const char* remedy = *needed > found ? "update the NPU driver, or compile on that machine with "
                                               "NPU_COMPILER_TYPE=DRIVER."
                                             : "compile the model again, with a current compiler.";
        if (found) {
            failed.push_back({requirement, need, found.short_text(), platform_remedy.value_or(remedy)});
        } else {
            unknown.push_back(
                {requirement, need, "a driver that does not report its own", "import the blob to learn."});
        }
    };
    judge_version("elf", "ELF ABI", needs.elf, machine.elf);
    judge_version("mapped_inference", "firmware interface", needs.mapped_inference, machine.mapped_inference);
    if (!needs.unknown_keys.empty()) {
        failed.push_back({"unknown", "a loader that knows " + quote(join(needs.unknown_keys, ", ")), "none that does",
                          platform_remedy.value_or("compile the model again, or update OpenNPU.")});
    }
    if (!failed.empty()) {
        return {Verdict::Unsupported, std::move(failed)};
    }
    return {unknown.empty() ? Verdict::Supported : Verdict::NotApplicable, std::move(unknown)};
}

Judgement judge(std::string_view descriptor, const MachineFacts& machine) {
    try {
        return descriptor.empty() ? Judgement::without_descriptor() : judge(Descriptor::parse(descriptor), machine);
    } catch (const Error& error) {
        return Judgement::unreadable(error);
    }
}

}  // namespace opennpu
