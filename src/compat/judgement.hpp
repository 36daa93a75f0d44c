// Whether a machine meets a blob's requirements. The offline check, the plugin and the virtual driver share these
// rules. Everything here is a value or a pure function.
#pragma once

#include <string>
#include <vector>

#include "formats/requirements.hpp"

namespace opennpu {

class Error;

/// The values are those of `ov::CompatibilityCheck`. `NotApplicable` means that only an import can tell.
enum class Verdict { NotApplicable, Supported, Unsupported };

std::string_view verdict_name(Verdict verdict);

/// Such as "1 tile" or "4 tiles".
std::string count_of_tiles(std::uint32_t tiles);

/// One requirement that is not met, or that cannot be judged.
struct Reason {
    /// A stable word for programs: "platform", "tiles", "elf", "mapped_inference", "virtual", "format" and so on.
    std::string requirement;
    std::string needed;
    std::string found;
    std::string remedy;

    /// What is needed and what was found, in one sentence without its full stop.
    std::string text() const;
};

struct Judgement {
    Verdict verdict = Verdict::Supported;
    /// Empty if the verdict is `Supported`.
    std::vector<Reason> reasons;
    /// Sentences on what an import needs beside the machine, such as weights.
    std::vector<std::string> notes;

    static Judgement unsupported(Reason reason) { return {Verdict::Unsupported, {std::move(reason)}}; }
    /// For requirements, or a blob, that could not be read.
    static Judgement unreadable(const Error& error);
    /// For a blob, or a string, that states no requirements.
    static Judgement without_descriptor();

    /// The detail and the hint of an `Error`: all reasons, and the remedy of the first.
    std::string detail() const;
    std::string hint() const;
};

inline constexpr const char* kWeightsNote = "it is weightless, so an import needs WEIGHTS_PATH or MODEL_PTR.";

struct MachineFacts {
    /// `Both` is for a machine that a profile only describes, which stands for the real one and for its virtual twin.
    enum class Runs { RealBlobs, VirtualBlobs, Both };

    std::string platform;
    std::uint32_t tiles = 0;
    /// Zero if the driver does not report them.
    Version elf;
    Version mapped_inference;
    Runs runs = Runs::RealBlobs;

    /// A word that tells a virtual machine from a real one of the same platform, whose blobs it cannot run.
    std::string_view payload_kind() const { return runs == Runs::VirtualBlobs ? "virtual" : "real"; }
};

/// Names every requirement that fails, unlike a driver, which stops at the first.
Judgement judge(const Descriptor& needs, const MachineFacts& machine);

/// Judges a descriptor's text. An empty or malformed one gives a verdict too, and throws nothing.
Judgement judge(std::string_view descriptor, const MachineFacts& machine);

}  // namespace opennpu
