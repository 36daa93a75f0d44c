// The interface that the driver's compiler and a compiler library share. A `Backend` owns the adapters.
#pragma once

#include <mutex>
#include <set>

#include "level_zero/graphs/parser.hpp"
#include "plugin/properties/compiler_support.hpp"

namespace opennpu {

struct CompileJob {
    /// The buffer from `serialize_model` or `serialize_addresses`. It can be large, so an adapter releases it early.
    SharedBytes model;
    std::string flags;
    /// Null if the target is not the local device.
    std::shared_ptr<Context> context;
    bool bypass_driver_cache = false;
    bool profile = false;
    bool secure = false;
    /// The seconds after which a compiler in another process is stopped, or 0 for never.
    std::optional<std::uint32_t> timeout;
    /// The key for the driver's cache. It is set if `model` holds addresses, which differ from run to run.
    std::optional<std::uint64_t> cache_key;
    /// Asks for the init graphs and the main graph in one call. Only if `is_in_plugin`.
    bool is_weightless = false;
};

/// A compiler, in the driver or in the plugin. The options in a job have already been validated. Thread-safe.
class CompilerAdapter : public CompilerSupport {
public:
    /// Blocks until the model is compiled. Throws `Error` with the compiler's own message. The result may lack a
    /// descriptor.
    virtual Artifact compile(CompileJob job) const = 0;
    bool is_in_plugin() const { return type_name() == "PLUGIN"; }
    /// Whether the compiler can read the result of `serialize_addresses`.
    bool takes_addresses() const {
        return lists_options() && answer_to("NPU_MODEL_SERIALIZER_VERSION", "NO_WEIGHTS_COPY");
    }
    /// Whether the compiler runs in another process, as `CompilerSource::is_isolated` says.
    virtual bool is_isolated() const { return false; }
    /// The names of the operations that the compiler supports, as "<name><name>". Throws `Error`.
    virtual std::string supported_layers(const CompileJob& job) const = 0;
    /// Turns a graph's raw measurements into times for each layer. Returns nothing if the driver does that.
    virtual std::optional<std::vector<ze::LayerProfile>> decode_profile(Bytes payload, Bytes raw) const = 0;

    bool lists_options() const final { return listed_.has_value(); }
    std::vector<std::string> listed_options() const final;
    bool accepts(std::string_view key) const final;

protected:
    /// A constructor calls this with the compiler's option names, unless the driver is too old to list them.
    void set_listed_options(std::string_view names);
    /// Asks the compiler whether it takes a value. With a null `value` it asks about the key, since a compiler's list
    /// of options may leave some out.
    virtual bool ask_about(const std::string& key, const char* value) const = 0;

private:
    /// Calls `ask_about`, and remembers the answer.
    bool answer_to(std::string_view key, const char* value) const;

    std::optional<std::set<std::string, std::less<>>> listed_;
    mutable ForkSafe<> answers_mutex_;
    mutable std::map<std::pair<std::string, std::string>, bool> answers_;
};

/// The compiler inside the NPU driver, reached through its graph extension. Every job must have a context.
std::unique_ptr<CompilerAdapter> open_driver_compiler(std::shared_ptr<const Device> device);

/// A compiler library, reached through Intel's C interface for compilers, VCL. It needs no device, so it can compile
/// for other machines. Throws `Error` if the library cannot be loaded or started, or if its VCL is too old.
std::unique_ptr<CompilerAdapter> open_plugin_compiler(std::shared_ptr<const CompilerSource> source);

}  // namespace opennpu
