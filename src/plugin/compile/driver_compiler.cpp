#include "plugin/compile/driver_compiler.hpp"

#include "formats/payload.hpp"

namespace opennpu {

DriverCompiler::DriverCompiler(std::shared_ptr<const Device> device) : device_(std::move(device)) {
    if (const auto names = device_->compiler_options()) {
        set_listed_options(*names);
    }
}

bool DriverCompiler::ask_about(const std::string& key, const char* value) const {
    return device_->compiler_accepts(key, value);
}

ze::GraphDesc DriverCompiler::describe(const CompileJob& job) const {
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
                     (job.profile ? ze::GraphDesc::kProfiling : 0) | (job.secure ? ze::GraphDesc::kSecureCompile : 0)};
}

Artifact DriverCompiler::compile(CompileJob job) const {
    ze::GraphInputHash key{.hash = job.cache_key.value_or(0)};
    ze::GraphDesc desc = describe(job);
    desc.next = job.cache_key ? &key : nullptr;
    Artifact artifact{.graph = std::make_shared<Graph>(job.context, desc, SharedBytes())};
    job.model = {};
    artifact.descriptor = artifact.graph->descriptor();
    if (artifact.descriptor.empty()) {
        artifact.descriptor = descriptor_of_payload(Source(artifact.binary().bytes));
    }
    return artifact;
}

std::string DriverCompiler::supported_layers(const CompileJob& job) const {
    constexpr std::string_view kAction = "tell which operations it supports";
    const ze::GraphTable& table = device_->graph();
    const ze::GraphDesc desc = describe(job);
    ze::LayerQueryHandle* query = nullptr;
    if (const auto result = table.create_query(job.context->handle(), device_->handle(), &desc, &query);
        result != ze::Result::Success) {
        job.context->fail(result, kAction, device_->build_log());
    }
    const Owned<ze::LayerQueryHandle> owned(query, table.destroy_query);
    std::string layers;
    check(fetch_text<std::size_t>(
              layers, [&](auto* size, char* text) { return table.get_supported_layers(query, size, text); }),
          kAction);
    return layers;
}

}  // namespace opennpu
