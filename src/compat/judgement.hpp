// Requirements against a machine. The offline check, the plugin and the virtual driver share these rules.
#pragma once

#include <string>
#include <vector>

#include "formats/requirements.hpp"

namespace opennpu {

class Error;

/// With the values of `ov::CompatibilityCheck`.
enum class Verdict { NotApplicable, Supported, Unsupported };

std::string_view verdict_name(Verdict verdict);

struct Reason {
    /// A stable word for programs: "platform", "tiles", "elf", "mapped_inference", "virtual", "format" and so on.
    std::string requirement;
    std::string needed;
    std::string found;
    std::string remedy;

    /// The same in one sentence, without the remedy.
    std::string text() const;
};

struct Judgement {
    Verdict verdict = Verdict::Supported;
    /// Empty if it is supported.
    std::vector<Reason> reasons;
    /// What an import needs beside the machine, in sentences.
    std::vector<std::string> notes;

    static Judgement unsupported(Reason reason) { return {Verdict::Unsupported, {std::move(reason)}}; }
    /// For requirements, or a blob, that could not be read.
    static Judgement unreadable(const Error& error);
    /// For a blob, or a string, that states no requirements.
    static Judgement without_descriptor();

    std::string detail() const;
    std::string hint() const;
};

inline constexpr const char* kWeightsNote = "it is weightless, so an import needs WEIGHTS_PATH or MODEL_PTR.";

struct MachineFacts {
    /// A machine that is only described stands for the real one and for its virtual twin.
    enum class Runs { RealBlobs, VirtualBlobs, Both };

    std::string platform;
    std::uint32_t tiles = 0;
    /// Zero if the driver does not report them.
    Version elf;
    Version mapped_inference;
    Runs runs = Runs::RealBlobs;

    /// Tells the payloads that it runs from those that another driver for the same platform would.
    std::string_view payload_kind() const { return runs == Runs::VirtualBlobs ? "virtual" : "real"; }
};

/// Names every requirement that fails, where a driver stops at the first.
Judgement judge(const Descriptor& needs, const MachineFacts& machine);

/// The same for a descriptor's text, which may be empty or malformed.
Judgement judge(std::string_view descriptor, const MachineFacts& machine);

}  // namespace opennpu
