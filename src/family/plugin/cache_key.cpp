#include "family/plugin/cache_key.hpp"

#include <fmt/format.h>

#include "family/config/npuw_keys.hpp"
#include "family/config/option_table.hpp"
#include "family/plugin/compile_plan.hpp"

namespace opennpu {

std::vector<ov::PropertyName> cache_key_properties(const Settings& settings) {
    const FilteredConfig filtered = settings.filtered();
    std::vector<ov::PropertyName> names{"OPENNPU_CACHE_IDENTITY", "NPU_COMPILER_TYPE", "NPU_COMPILE_LOG_LEVEL",
                                        "NPU_USE_NPUW", "NPU_PART_OF_SPLIT_MODEL"};
    for (const std::string_view key : kNpuwCacheKeys) {
        names.emplace_back(std::string(key));
    }
    for (const Option& option : settings.config.desc().rows()) {
        if (option.mode != Mode::RunTime && filtered.is_available(option) &&
            !settings.config.value(option, settings.backend->traits()).empty()) {
            names.emplace_back(std::string(option.key));
        }
    }
    return names;
}

std::string cache_identity(const Settings& settings) {
    const FilteredConfig filtered = settings.filtered();
    const Device* device = settings.backend->find_device();
    const MachineFacts facts = device != nullptr ? device->facts() : MachineFacts();
    std::string identity = fmt::format("OpenNPU {} {} {}", opennpu_version(), facts.payload_kind(),
                                       settings.backend->target(settings.config));
    if (filtered.has_compiler()) {
        const CompilerAdapter& compiler = settings.backend->compiler_for(settings.config);
        identity += fmt::format(" {} {}", compiler.type_name(), compiler.version().short_text());
    }
    for (const auto& [key, value] : filtered.compiler_options()) {
        identity += settings.config.desc().find(key) == nullptr ? fmt::format(R"( {}="{}")", key, value) : "";
    }
    return identity;
}

void require_fresh_entry(const Container& entry, const Settings& settings) {
    const CompilePlan plan(settings);
    const auto& origin = entry.provenance;
    if (!origin || origin->compiler_type != plan.compiler.type_name() ||
        entry.metadata.compiler != plan.compiler.version() ||
        origin->model.options != plan.compile_options(entry.metadata.batch != 0)) {
        throw Error("The cache entry is stale.", "it was made by another compiler, or with other options.");
    }
}

}  // namespace opennpu
