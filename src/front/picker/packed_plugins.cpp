#include "front/picker/packed_plugins.hpp"

// The build writes a line for each family: OPENNPU_PACKED(identifier, "name", "file").
#define OPENNPU_PACKED(identifier, name, file)                                                                  \
    asm(".pushsection .rodata.packed_plugins, \"a\"\n" #identifier "_start: .incbin \"" file "\"\n" #identifier \
        "_end:\n.popsection");                                                                                  \
    extern "C" [[gnu::visibility("hidden")]] const std::uint8_t identifier##_start[], identifier##_end[];
#include "packed_plugins.inc"
#undef OPENNPU_PACKED

namespace opennpu {

Bytes packed_plugin(std::string_view family) {
#define OPENNPU_PACKED(identifier, name, file)         \
    if (family == (name)) {                            \
        return {identifier##_start, identifier##_end}; \
    }
#include "packed_plugins.inc"  // NOLINT(readability-duplicate-include)
#undef OPENNPU_PACKED
    return {};
}

}  // namespace opennpu
