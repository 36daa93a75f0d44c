// The adapter for the compiler inside the NPU driver.
#include "os/progress.hpp"
#include "plugin/compile/compiler_adapter.hpp"

namespace opennpu {
namespace {

class DriverCompiler final : public CompilerAdapter {
public:
    explicit DriverCompiler(std::shared_ptr<const Device> device) : device_(std::move(device)) {
        if (const auto names = device_->compiler_options()) {
            set_listed_options(*names);
        }
    }

    std::string_view type_name() const override { return "DRIVER"; }
    Version version() const override { return device_->compiler_version(); }

    Artifact compile(CompileJob job) const override {
        const auto progress = show_compile_progress();
        ze::GraphInputHash key{.hash = job.cache_key.value_or(0)};
        ze::GraphDesc desc = describe(job);
        desc.next = job.cache_key ? &key : nullptr;
        const auto graph = std::make_shared<Graph>(job.context, desc, SharedBytes());
        return {.graph = graph, .descriptor = graph->descriptor()};
    }

    std::string supported_layers(const CompileJob& job) const override {
        constexpr std::string_view kAction = "tell which operations it supports";
        const ze::GraphTable& table = device_->graph();
        const ze::GraphDesc desc = describe(job);
        ze::LayerQueryHandle* query = nullptr;
        job.context->check(table.create_query(job.context->handle(), device_->handle(), &desc, &query), kAction);
        const Owned<ze::LayerQueryHandle> owned(query, table.destroy_query);
        std::string layers;
        const auto get = [&](auto* size, char* text) { return table.get_supported_layers(query, size, text); };
        check(fetch_text<std::size_t>(layers, get), kAction);
        return layers;
    }

    std::optional<std::vector<ze::LayerProfile>> decode_profile(Bytes /*payload*/, Bytes /*raw*/) const override {
        return std::nullopt;
    }

private:
    bool ask_about(const std::string& key, const char* value) const override {
        return device_->compiler_accepts(key, value);
    }

    /// The result points into `job`. Throws `Error` if the driver cannot take the job.
    ze::GraphDesc describe(const CompileJob& job) const {
        if (!version()) {
            throw Error("The model cannot be compiled.", "the NPU driver has no compiler.",
                        "install the driver's compiler package, run `opennpu compiler install`, or import a blob.");
        }
        if (job.secure && !device_->has(GraphFeature::SecureCompile)) {
            throw Error("The model cannot be compiled with CACHE_ENCRYPTION_CALLBACKS.",
                        "this driver cannot promise to keep the model out of its own files; graph extension 1.17 can.",
                        "set the callbacks on the compiled model, before the export.");
        }
        return {.format = ze::GraphFormat::Model,
                .size = job.model.bytes.size(),
                .data = job.model.bytes.data(),
                .build_flags = job.flags.c_str(),
                .flags = (job.bypass_driver_cache ? ze::GraphDesc::kBypassCache : 0) |
                         (job.profile ? ze::GraphDesc::kProfiling : 0) |
                         (job.secure ? ze::GraphDesc::kSecureCompile : 0)};
    }

    std::shared_ptr<const Device> device_;
};

}  // namespace

std::unique_ptr<CompilerAdapter> open_driver_compiler(std::shared_ptr<const Device> device) {
    return std::make_unique<DriverCompiler>(std::move(device));
}

}  // namespace opennpu
