// What ov::Core loads as the device NPU.
#include "core/protocol/plugin.hpp"

#include "family/abi/openvino_plugin.hpp"
#include "family/config/option_table.hpp"
#include "family/plugin/compile.hpp"
#include "family/plugin/import.hpp"
#include "family/plugin/load_guard.hpp"
#include "family/plugin/plugin_property_manager.hpp"
#include "family/plugin/shared_cache.hpp"
#include "family/runtime/boundary.hpp"
#include "family/runtime/scheduler.hpp"

namespace opennpu {
namespace {

[[noreturn]] void refuse_remote_context() {
    OPENVINO_THROW_NOT_IMPLEMENTED(
        "OpenNPU has no remote contexts or remote tensors. A request's own tensors are driver memory, and need no "
        "copy.");
}

class Plugin final : public ov::IPlugin {
public:
    using ModelPointer = std::shared_ptr<const ov::Model>;
    using ov::IPlugin::compile_model;

    Plugin() { set_version({opennpu_version(), "OpenNPU"}); }

    void set_property(const ov::AnyMap& properties) override {
        at_boundary([&] { properties_.set(properties); });
    }

    ov::Any get_property(const std::string& key, const ov::AnyMap& arguments) const override {
        return at_boundary([&] { return for_python(properties_.get(key, arguments)); });
    }

#if OPENNPU_SINCE(2026, 1)
    bool is_property_supported(const std::string& key, const ov::AnyMap& arguments) const override {
        try {
            return properties_.is_listed(key, arguments);
        } catch (const Error&) {  // The call that these arguments belong to will say what is wrong with them.
            return properties_.is_listed(key, {});
        }
    }
#endif

    Compiled compile_model(const ModelPointer& model, const ov::AnyMap& properties) const override {
        return at_boundary([&] {
            return std::make_shared<CompiledModel>(shared_from_this(),
                                                   compile(model, properties_.for_compile(properties)));
        });
    }

    Compiled import_model(std::istream& blob, const ov::AnyMap& properties) const override {
        return at_boundary([&] {
            Compiled model = import_from(Source(blob), nullptr, properties);
            blob.seekg(0, std::ios::end);
            return model;
        });
    }

    Compiled import_model(const ov::Tensor& blob, const ov::AnyMap& properties) const override {
        return at_boundary([&] {
            if (!blob || !blob.is_continuous()) {
                throw Error("The blob cannot be read.", "its tensor is not initialized, or has gaps.",
                            "pass its bytes in one piece.");
            }
            const Bytes bytes(static_cast<const std::uint8_t*>(blob.data()), blob.get_byte_size());
            return import_from(Source(bytes), std::make_shared<ov::Tensor>(blob), properties);
        });
    }

    ov::SupportedOpsMap query_model(const ModelPointer& model, const ov::AnyMap& properties) const override {
        return at_boundary([&] {
            ov::SupportedOpsMap supported;
            for (const std::string& name : supported_operations(*model, properties_.for_compile(properties))) {
                supported[name] = get_device_name();
            }
            return supported;
        });
    }

    RemoteContext create_context(const ov::AnyMap& /*properties*/) const override { refuse_remote_context(); }
    RemoteContext get_default_context(const ov::AnyMap& /*properties*/) const override { refuse_remote_context(); }
    Compiled compile_model(const ModelPointer& /*model*/, const ov::AnyMap& /*properties*/,
                           const RemoteContext& /*context*/) const override {
        refuse_remote_context();
    }
    Compiled import_model(std::istream& /*blob*/, const RemoteContext& /*context*/,
                          const ov::AnyMap& /*properties*/) const override {
        refuse_remote_context();
    }
    Compiled import_model(const ov::Tensor& /*blob*/, const RemoteContext& /*context*/,
                          const ov::AnyMap& /*properties*/) const override {
        refuse_remote_context();
    }

private:
    Compiled import_from(const Source& blob, std::shared_ptr<const void> owner, const ov::AnyMap& properties) const {
        Settings settings = properties_.for_import(properties);
        std::optional<Settings> compile_settings;
        if (settings.config.get<bool>(Key("LOADED_FROM_CACHE"))) {
            compile_settings = properties_.for_compile(properties);
        }
        try {
            return std::make_shared<CompiledModel>(shared_from_this(),
                                                   import_blob(blob, std::move(owner), std::move(settings),
                                                               compile_settings ? &*compile_settings : nullptr));
        } catch (const Error&) {
            if (compile_settings) {
                let_writer_finish();
            }
            throw;
        }
    }

    PluginPropertyManager properties_;
};

}  // namespace
}  // namespace opennpu

std::size_t opennpu::protocol::opennpu_unfinished_tasks() noexcept { return Scheduler::unfinished_tasks(); }

void opennpu::protocol::opennpu_create_plugin(void* plugin, const void* caller, const char* library_folder) {
    use_library_folder(library_folder);
    require_matching_openvino(caller);
    *static_cast<std::shared_ptr<ov::IPlugin>*>(plugin) = std::make_shared<Plugin>();
}
