#include "plugin/import_export/portable_model.hpp"

#include <fmt/core.h>

#include <openvino/runtime/core.hpp>

#include "base/checksum.hpp"
#include "openvino/model/ir_in_memory.hpp"
#include "os/file_system.hpp"
#include "os/files.hpp"
#include "os/output_files.hpp"
#include "plugin/cache/cache_key.hpp"
#include "plugin/cache/single_file_cache.hpp"
#include "plugin/compile/compile.hpp"
#include "plugin/import_export/export.hpp"
#include "plugin/properties/option_table.hpp"

namespace opennpu {
namespace {

/// A plugin cannot ask OpenVINO's core to cache for it, so this file writes its own entries. They start as the core's
/// do, so that `opennpu cache` recognizes them.
constexpr std::string_view kEntryHeader = "<compiled_blob portable=\"1\" />\n";

/// Adds the options that the bundle records, unless the call sets them itself. Options that this machine lacks are
/// dropped.
Config with_recorded_options(const Settings& settings, const PortableModel& model) {
    const auto is_unwanted = [](const Setting& setting) {
        return has_word("NPU_EXPORT_RAW_BLOB NPU_IMPORT_RAW_BLOB NPU_DISABLE_VERSION_CHECK NPU_PLATFORM", setting.key);
    };
    const Config given = settings.config.without(is_unwanted);
    const FilteredConfig filtered(given, *settings.backend);
    const auto leave_out = [log = given.log()](std::string_view key) {
        log.info(fmt::format("the portable model is compiled without {}, which this machine lacks.", printable(key)));
    };
    ov::AnyMap recorded;
    for (const auto& [key, value] : model.options) {
        const Option* option = given.desc().find(key);
        const Setting* own = option != nullptr ? given.find(*option) : given.find_anonymous(key);
        if (option != nullptr ? option->mode == Mode::RunTime && !has_word(kCureOptions, key)
                              : !filtered.compiler_accepts_anonymous(key)) {
            leave_out(key);
        } else if (own == nullptr || own->origin != Origin::Call) {
            recorded[key] = value;
        }
    }
    const Config wanted = given.with(recorded, Origin::Call).without(is_unwanted);
    const Config config = wanted.without([&](const Setting& setting) {
        const bool is_lacking =
            setting.option != nullptr && setting.option->mode != Mode::RunTime &&
            (!filtered.is_available(*setting.option) ||
             (setting.key == "NPU_TILES" && setting.value.as<std::int64_t>() > settings.backend->traits()->tiles));
        if (is_lacking) {
            leave_out(setting.key);
        }
        return is_lacking;
    });
    return model.encrypted ? config.with({{"NPU_BYPASS_UMD_CACHING", true}}, Origin::Call) : config;
}

std::shared_ptr<ov::Model> read_portable(const Source& file, const PortableModel& model, std::size_t shape,
                                         const Config& config) {
    std::string xml = model.xmls.at(shape).read(file);
    ov::Tensor weights;
    if (model.encrypted && model.weights.size != 0) {
        const std::string plain = decrypted(model.weights.read(file), config);
        weights = ov::Tensor(ov::element::u8, {plain.size()});
        plain.copy(static_cast<char*>(weights.data()), plain.size());
    } else if (model.weights.size != 0) {
        weights = ov::Tensor(ov::element::u8, {model.weights.size});
        model.weights.require(model.weights.in(file).copy_with_checksum(
            {weights.data<std::uint8_t>(), weights.get_size()}, /*is_slow_to_read=*/false));
    }
    try {
        return read_ir(ov::Core(), model.encrypted ? decrypted(xml, config) : xml, weights);
    } catch (const ov::Exception& error) {
        throw Error("The bundle's model cannot be read.", message_of(error),
                    model.encrypted ? "use the key that it was encrypted with."
                                    : "use an OpenVINO as new as the one that wrote it.");
    }
}

/// The path of the model's cache entry. Empty if there is no cache, or if the entry would hold in the clear what the
/// bundle has encrypted.
std::filesystem::path entry_for(const PortableModel& model, std::size_t shape, const Settings& settings) {
    std::filesystem::path folder = settings.config.get<std::string>(Key("CACHE_DIR"));
    if (folder.empty() || (model.encrypted && !encrypts(settings.config))) {
        return {};
    }
    if (is_single_file_cache(folder)) {  // Only the core can add to that file, so these entries lie beside it.
        folder += ".portable";
    }
    const std::string key = fmt::format("{} {} {} {}", cache_identity(settings), blob_options_text(settings),
                                        model.xmls.at(shape).checksum, model.weights.checksum);
    return folder / fmt::format("portable-{:016x}.blob", checksum(as_bytes(key)));
}

ModelParcel import_entry(const std::filesystem::path& entry, const Settings& settings) {
    std::ifstream stream = open_file(entry, "The cache entry");
    const Source blob(stream.seekg(kEntryHeader.size()));
    const auto no_weights = []() -> GivenWeights { throw Error("It is weightless."); };
    const Settings cached{settings.config.with({{"LOADED_FROM_CACHE", true}}, Origin::Plugin), settings.backend};
    return import_blob({.blob = blob, .settings = cached, .open_weights = no_weights, .compile_settings = settings});
}

/// A driver without secure compile would refuse a model that has encryption callbacks, and no other member is left to
/// try. So the callbacks are withheld during the compile, and the driver is told to bypass its cache instead.
ModelParcel compile_here(const std::shared_ptr<ov::Model>& model, Settings settings) {
    constexpr Key kCallbacks("CACHE_ENCRYPTION_CALLBACKS");
    ov::AnyMap withheld;
    if (const Setting* callbacks = settings.config.find(kCallbacks);
        callbacks != nullptr && !settings.backend->find_device()->has(GraphFeature::SecureCompile)) {
        withheld[callbacks->key] = callbacks->value;
        settings.config = settings.config.without([&](const Setting& each) { return withheld.contains(each.key); })
                              .with({{"NPU_BYPASS_UMD_CACHING", true}}, Origin::Plugin);
    }
    ModelParcel parcel = compile(model, settings, /*keeps_weights=*/true);
    parcel.settings.config = parcel.settings.config.with(withheld, Origin::Call);
    return parcel;
}

void write_entry(const std::filesystem::path& entry, const ModelParcel& parcel) {
    std::error_code ignored;  // If the folder cannot be made, `write_file` says why.
    std::filesystem::create_directories(entry.parent_path(), ignored);
    const auto write = [&](std::ostream& out) {
        export_blob(out << kEntryHeader, parcel.artifact, {0, parcel.metadata, parcel.provenance},
                    parcel.settings.config);
    };
    // The entry holds weights, so like OpenVINO's own it is not readable by everyone.
    using std::filesystem::perms;
    write_file(entry, write, perms::owner_read | perms::owner_write | perms::group_read);
}

}  // namespace

ModelParcel compile_portable(const ImportJob& job, const PortableModel& model, std::size_t shape, Settings settings) {
    settings.config = with_recorded_options(settings, model);
    const Log log = settings.config.log();
    const std::filesystem::path entry = entry_for(model, shape, settings);
    std::error_code ignored;
    try {
        if (is_present(entry)) {
            return import_entry(entry, settings);
        }
    } catch (const Error& error) {
        log.warning("a cache entry was refused, so the model compiles again. " + error.reason());
        // The refused entry may hold the weights in the clear, or be readable by anyone.
        std::filesystem::remove(entry, ignored);
    }
    ModelParcel parcel = compile_here(read_portable(job.blob, model, shape, settings.config), settings);
    try {
        if (!entry.empty() && parcel.artifact.binary().bytes.size() < largest_file_size() / 2) {
            write_entry(entry, parcel);
        }
    } catch (const Error& error) {
        log.warning("the model was not cached. " + error.reason());
    }
    return parcel;
}

}  // namespace opennpu
