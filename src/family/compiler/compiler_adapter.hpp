#pragma once

#include <mutex>
#include <set>

#include "core/graph/parser.hpp"
#include "family/config/filtered_config.hpp"

namespace opennpu {

struct CompileJob {
    /// From `serialize_model`. An adapter releases it as soon as it can.
    SharedBytes model;
    std::string flags;
    /// Null if the target is not the local device.
    std::shared_ptr<Context> context;
    bool bypass_driver_cache = false;
    bool profile = false;
    bool secure = false;
};

/// A compiler, in the driver or in the plugin. It is given options that are already valid. Calls may overlap.
class CompilerAdapter : public CompilerSupport {
public:
    /// Throws `Error` with the compiler's own account.
    virtual Artifact compile(CompileJob job) const = 0;
    /// "<name><name>".
    virtual std::string supported_layers(const CompileJob& job) const = 0;
    /// Turns a graph's raw measurements into layers. Nothing if that is the driver's job.
    virtual std::optional<std::vector<ze::LayerProfile>> decode_profile(Bytes payload, Bytes raw) const = 0;

    bool lists_options() const final { return listed_.has_value(); }
    bool accepts(std::string_view key) const final;

protected:
    /// Call it while constructing, unless this is a legacy driver.
    void set_listed_options(std::string_view names);
    /// About a key that is not in the list, which may hide some.
    virtual bool ask_about(const std::string& key) const = 0;

private:
    std::optional<std::set<std::string, std::less<>>> listed_;
    mutable ForkSafe<> answers_mutex_;
    mutable std::map<std::string, bool, std::less<>> answers_;
};

}  // namespace opennpu
