// Which compilers and architectures were measured, and what is assumed of the others.
#pragma once

#include <algorithm>

#include "base/text.hpp"
#include "base/version.hpp"
#include "formats/finding.hpp"
#include "formats/operation.hpp"

namespace opennpu {

/// We have run these compilers, for these architectures. Of older compilers we have only read the sources.
inline constexpr Version kFirstMeasuredCompiler{8, 4};
inline constexpr Version kLastMeasuredCompiler{8, 5};
inline constexpr std::string_view kMeasuredArchitectures = "3720 4000 5010 5020";

/// One compiler, compiling for one architecture. It does not own the text of `architecture`.
struct CompilerTarget {
    Version compiler;
    std::string_view architecture;

    bool is_older_than_measured() const { return compiler < kFirstMeasuredCompiler; }

    /// Whether a measurement on the compilers from `first` to `last` holds for this one. A compiler that is older than
    /// all measured ones is taken to have every limit, and a newer one those of the last.
    bool is_like(Version first, Version last) const {
        const Version like = std::min(compiler, kLastMeasuredCompiler);
        return is_older_than_measured() || (like >= first && like <= last);
    }

    /// Whether a measurement on these architectures holds for this one. One that was not measured has only the limits
    /// that all measured ones share.
    bool is_among(std::string_view architectures) const {
        return architectures == kMeasuredArchitectures || has_word(architectures, architecture);
    }

    /// Whether a row of a generated table holds for this target.
    bool is_covered_by(const auto& row) const {
        return is_like(row.first_compiler, row.last_compiler) && is_among(row.architectures);
    }

    /// The finding that this target "takes no Abs-1", followed by `how`, such as " with an input of type u8".
    Finding refusal(const Operation& operation, const std::string& how, std::string hint) const;
};

}  // namespace opennpu
