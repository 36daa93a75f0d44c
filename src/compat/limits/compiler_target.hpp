#pragma once

#include <algorithm>

#include "base/text.hpp"
#include "base/version.hpp"

namespace opennpu {

/// We have run these compilers, for these architectures. Of older compilers we have only read the sources.
inline constexpr Version kFirstMeasuredCompiler{8, 4};
inline constexpr Version kLastMeasuredCompiler{8, 5};
inline constexpr std::string_view kMeasuredArchitectures = "3720 4000 5010 5020";

/// One compiler, compiling for one architecture. It says which measurements hold there.
struct CompilerTarget {
    Version compiler;
    std::string_view architecture;

    bool is_older_than_measured() const { return compiler < kFirstMeasuredCompiler; }

    /// Whether what was measured on those compilers holds. An older one is taken to be like any of them, and a newer
    /// one like the last.
    bool is_like(Version first, Version last) const {
        const Version like = std::min(compiler, kLastMeasuredCompiler);
        return is_older_than_measured() || (like >= first && like <= last);
    }

    /// Whether what was measured for those architectures holds. Another one has what all measured ones share.
    bool is_among(std::string_view architectures) const {
        return architectures == kMeasuredArchitectures || has_word(architectures, architecture);
    }
};

}  // namespace opennpu
