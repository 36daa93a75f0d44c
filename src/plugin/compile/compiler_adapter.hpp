#pragma once

#include <mutex>
#include <set>

#include "level_zero/graphs/parser.hpp"
#include "plugin/properties/compiler_support.hpp"

namespace opennpu {

struct CompileJob {
    /// From `serialize_model` or `AddressedModel`. An adapter releases it as soon as it can.
    SharedBytes model;
    std::string flags;
    /// Null if the target is not the local device.
    std::shared_ptr<Context> context;
    bool bypass_driver_cache = false;
    bool profile = false;
    bool secure = false;
    /// For the driver's cache, if `model` holds addresses.
    std::optional<std::uint64_t> cache_key;
    /// Asks for the init graphs and the main graph in one call. Only if `is_in_plugin`.
    bool is_weightless = false;
};

/// A compiler, in the driver or in the plugin. It is given options that are already valid. Calls may overlap.
class CompilerAdapter : public CompilerSupport {
public:
    /// Throws `Error` with the compiler's own account.
    virtual Artifact compile(CompileJob job) const = 0;
    bool is_in_plugin() const { return type_name() == "PLUGIN"; }
    /// Whether it takes an `AddressedModel`.
    bool takes_addresses() const {
        return lists_options() && answer_to("NPU_MODEL_SERIALIZER_VERSION", "NO_WEIGHTS_COPY");
    }
    /// As `CompilerSource::is_isolated`.
    virtual bool is_isolated() const { return false; }
    /// "<name><name>".
    virtual std::string supported_layers(const CompileJob& job) const = 0;
    /// Turns a graph's raw measurements into layers. Nothing if that is the driver's job.
    virtual std::optional<std::vector<ze::LayerProfile>> decode_profile(Bytes payload, Bytes raw) const = 0;

    bool lists_options() const final { return listed_.has_value(); }
    std::vector<std::string> listed_options() const final;
    bool accepts(std::string_view key) const final;

protected:
    /// Call it while constructing, unless this is a legacy driver.
    void set_listed_options(std::string_view names);
    /// About a value, or with null about a key that is not in the list, which may hide some.
    virtual bool ask_about(const std::string& key, const char* value) const = 0;

private:
    bool answer_to(std::string_view key, const char* value) const;

    std::optional<std::set<std::string, std::less<>>> listed_;
    mutable ForkSafe<> answers_mutex_;
    mutable std::map<std::pair<std::string, std::string>, bool> answers_;
};

}  // namespace opennpu
