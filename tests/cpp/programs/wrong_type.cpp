// Must not compile.
#include "plugin/properties/option_table.hpp"

bool has_tiles(const opennpu::Config& config) { return config.get<bool>(opennpu::Key("NPU_TILES")); }
