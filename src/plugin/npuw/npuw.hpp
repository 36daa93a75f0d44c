#pragma once

#include <atomic>

#include "formats/source.hpp"
#include "openvino/plugin_abi/openvino_plugin.hpp"
#include "plugin/device/settings.hpp"

namespace opennpu {

/// The NPUW in Intel's plugin library. It splits a model into static parts, and compiles, imports and runs each through
/// the core, and so through our plugin. The library is loaded when it is first needed. Thread-safe.
///
/// `properties` are those that the application passed, and `settings` what they amount to `without_foreign_keys`. Each
/// call throws `Error` if the library is missing, or cannot be given the device.
class Npuw {
public:
    using Compiled = ov::IPlugin::Compiled;

    /// Hands a blob to NPUW as the stream or the tensor that it came in.
    using PassOn = std::function<Compiled(const ov::IPlugin& npuw, const ov::AnyMap& properties)>;

    /// `owner` must outlive this object.
    explicit Npuw(const ov::IPlugin& owner) : owner_(owner) {}

    Compiled compile(const std::shared_ptr<const ov::Model>& model, const Settings& settings,
                     const ov::AnyMap& properties) const;
    /// Imports a blob that `is_npuw_blob`, and verifies it and its weights before NPUW reads either. `model` is
    /// MODEL_PTR, or null.
    Compiled import(const Source& blob, const PassOn& pass_on, const std::shared_ptr<const ov::Model>& model,
                    const Settings& settings, const ov::AnyMap& properties) const;
    /// Tells this object that our plugin has refused a part, which NPUW's own error need not reveal.
    void note_refused_part() const { ++refused_parts_; }

private:
    const ov::IPlugin& plugin(const Settings& settings) const;
    /// Has NPUW compile the model. An embedding model that it cannot split is compiled in one piece.
    Compiled split_or_whole(const std::shared_ptr<const ov::Model>& model, const Settings& settings,
                            ov::AnyMap given) const;

    const ov::IPlugin& owner_;
    mutable Lazy<std::shared_ptr<ov::IPlugin>> plugin_;
    mutable std::atomic<std::uint64_t> refused_parts_ = 0;
};

}  // namespace opennpu
