// The adapter for a compiler library with Intel's C interface, VCL.
#include <fmt/format.h>

#include "base/text.hpp"
#include "formats/metadata.hpp"
#include "os/page_buffer.hpp"
#include "os/progress.hpp"
#include "plugin/compile/compiler_adapter.hpp"

// Each function is looked up where it is called, which costs nothing next to a compile.
#define OPENNPU_VCL(library, name) (library).require<decltype(vcl::name)>(#name)

namespace opennpu {
namespace {

template <class T>
using VclOwned = std::unique_ptr<T, vcl::Status (*)(T*)>;

/// Reads a text through a function `get(handle, text, size)`. VCL's result codes have the values of Level Zero's.
template <class Handle, class Get>
vcl::Status fetch_vcl_text(std::string& text, Handle* handle, Get get) {
    const auto call = [&](std::uint64_t* size, char* data) { return static_cast<ze::Result>(get(handle, data, size)); };
    return static_cast<vcl::Status>(fetch_text<std::uint64_t>(text, call));
}

void check_vcl(vcl::Status result, std::string_view action, const SharedLibrary& library, vcl::LogHandle* log) {
    if (result == vcl::Status::Success) {
        return;
    }
    std::string text;
    if (log != nullptr) {
        const auto get_text = OPENNPU_VCL(library, vclLogHandleGetString);
        fetch_vcl_text(text, log, [&](auto* handle, char* data, auto* size) { return get_text(handle, size, data); });
    }
    const Error said = Error::from_text(printable_lines(trim(text)));
    throw Error(result == vcl::Status::OutOfMemory ? ErrorKind::OutOfMemory : said.kind(),
                fmt::format("The NPU compiler could not {}.", action),
                text.empty() ? fmt::format("it returned {:#x}.", static_cast<std::uint32_t>(result)) : said.reason(),
                said.hint());
}

/// The allocator into which the compiler writes its result. It hands out whole pages, so that the driver can use the
/// payload without a copy.
struct PageAllocator : vcl::Allocator {
    PageAllocator() : vcl::Allocator{give, take_back} {}

    static std::uint8_t* give(vcl::Allocator* self, std::uint64_t size) noexcept {
        try {
            auto& all = static_cast<PageAllocator*>(self)->buffers;
            return all.emplace_back(std::make_shared<PageBuffer>(size))->bytes().data();
        } catch (const std::bad_alloc&) {
            return nullptr;
        }
    }
    // NOLINTNEXTLINE(readability-non-const-parameter): VCL fixes the signature.
    static void take_back(vcl::Allocator* self, std::uint8_t* memory) noexcept {
        std::erase_if(static_cast<PageAllocator*>(self)->buffers,
                      [&](const auto& buffer) { return buffer->bytes().data() == memory; });
    }

    SharedBytes payload(Bytes written) const {
        for (const auto& buffer : buffers) {
            if (buffer->bytes().data() == written.data() && buffer->bytes().size() == written.size()) {
                return {buffer->pages(), buffer};
            }
        }
        return PageBuffer::padded_copy(written);
    }

    /// In a weightless compile each allocation is a graph, and the last is the main one.
    Artifact graphs() const {
        if (buffers.empty() || buffers.size() > kMostInitGraphs + 1) {
            throw Error("The NPU compiler could not compile the model.",
                        fmt::format("it gave {} graphs.", buffers.size()), "compile the model with its weights.");
        }
        Artifact main{.payload = {buffers.back()->pages(), buffers.back()}};
        for (const auto& buffer : std::span(buffers).first(buffers.size() - 1)) {
            main.inits.push_back({.payload = {buffer->pages(), buffer}});
        }
        return main;
    }

    std::vector<std::shared_ptr<PageBuffer>> buffers;
};

vcl::JobDesc vcl_job(const CompileJob& job) {
    return {job.model.bytes.data(), job.model.bytes.size(), job.flags.c_str(), job.flags.size()};
}

/// One VCL compiler object. Each call makes its own, since VCL does not promise that threads can share one.
class VclInstance {
public:
    VclInstance(const CompilerSource& source, const SharedLibrary& library, const Context* context)
        : library_(library), compiler_(nullptr, OPENNPU_VCL(library_, vclCompilerDestroy)) {
        vcl::DeviceDesc target;
        if (context != nullptr) {
            const ze::DeviceProperties& device = context->device().properties();
            target = {.pci_id = device.pci_id,
                      .revision = static_cast<std::uint16_t>(device.revision),
                      .tiles = device.tiles};
        }
        vcl::Compiler* created = nullptr;
        check(source.create(library_, target, &created, &log_), "start");
        compiler_.reset(created);
    }

    VclInstance(const CompilerSource& source, const SharedLibrary& library, const CompileJob& job)
        : VclInstance(source, library, job.context.get()) {
        const auto set_timeout = library_.find<decltype(vcl::vclOpennpuSetTimeout)>("vclOpennpuSetTimeout");
        if (set_timeout != nullptr && job.timeout) {
            check(set_timeout(handle(), *job.timeout), "take its time limit");
        }
    }

    vcl::Compiler* handle() const { return compiler_.get(); }
    void check(vcl::Status result, std::string_view action) const { check_vcl(result, action, library_, log_); }

private:
    const SharedLibrary& library_;
    VclOwned<vcl::Compiler> compiler_;
    vcl::LogHandle* log_ = nullptr;
};

class PluginCompiler final : public CompilerAdapter {
public:
    explicit PluginCompiler(std::shared_ptr<const CompilerSource> source)
        : source_(std::move(source)), library_(source_->library()) {
        vcl::ApiVersion api{};
        vcl::ApiVersion profiling{};
        check_vcl(OPENNPU_VCL(library_, vclGetVersion)(&api, &profiling), "give its version", library_, nullptr);
        if (Version{api.major, api.minor} < Version{vcl::kApiVersion.major, vcl::kApiVersion.minor}) {
            throw Error(fmt::format("The compiler library {} is too old.", quote(library_.name())),
                        fmt::format("VCL {}.{} is needed, and {}.{} was found.", vcl::kApiVersion.major,
                                    vcl::kApiVersion.minor, api.major, api.minor));
        }
        const VclInstance instance(*source_, library_, nullptr);
        vcl::CompilerProperties properties{};
        instance.check(OPENNPU_VCL(library_, vclCompilerGetProperties)(instance.handle(), &properties),
                       "describe itself");
        version_ = {properties.version.major, properties.version.minor};
        std::string names;
        const auto list = OPENNPU_VCL(library_, vclGetCompilerSupportedOptions);
        instance.check(fetch_vcl_text(names, instance.handle(), list), "list its options");
        set_listed_options(names);
    }

    std::string_view type_name() const override { return "PLUGIN"; }
    Version version() const override { return version_; }
    bool is_isolated() const override { return source_->is_isolated(); }

    Artifact compile(CompileJob job) const override {
        const auto progress = show_compile_progress();
        Artifact artifact;
        {  // The compiler's memory is freed before the driver loads the payload.
            PageAllocator allocator;
            const VclInstance instance(*source_, library_, job);
            std::uint8_t* blob = nullptr;
            std::uint64_t size = 0;
            vcl::ExecutableHandle* executable = nullptr;
            instance.check(job.is_weightless
                               ? OPENNPU_VCL(library_, vclAllocatedExecutableCreateWSOneShot2)(
                                     instance.handle(), vcl_job(job), &allocator, &executable)
                               : OPENNPU_VCL(library_, vclAllocatedExecutableCreate4)(
                                     instance.handle(), vcl_job(job), &allocator, &blob, &size, &executable),
                           "compile the model");
            const VclOwned<vcl::ExecutableHandle> owned(executable, OPENNPU_VCL(library_, vclExecutableDestroy));
            job.model = {};
            artifact = job.is_weightless ? allocator.graphs() : Artifact{.payload = allocator.payload({blob, size})};
            const auto get_text = OPENNPU_VCL(library_, vclExecutableGetCompatibilityString);
            const auto result = fetch_vcl_text(artifact.descriptor, executable, get_text);
            if (result != vcl::Status::UnsupportedFeature) {
                instance.check(result, "give the model's requirements");
            }
        }
        return job.context ? parse_graphs(job.context, std::move(artifact)) : artifact;
    }

    std::string supported_layers(const CompileJob& job) const override {
        constexpr std::string_view kAction = "tell which operations it supports";
        const VclInstance instance(*source_, library_, job);
        vcl::QueryHandle* query = nullptr;
        instance.check(OPENNPU_VCL(library_, vclQueryNetworkCreate)(instance.handle(), vcl_job(job), &query), kAction);
        const VclOwned<vcl::QueryHandle> owned(query, OPENNPU_VCL(library_, vclQueryNetworkDestroy));
        std::string layers;
        instance.check(fetch_vcl_text(layers, query, OPENNPU_VCL(library_, vclQueryNetwork)), kAction);
        return layers;
    }

    std::optional<std::vector<ze::LayerProfile>> decode_profile(Bytes payload, Bytes raw) const override {
        constexpr std::string_view kAction = "decode the layer times";
        const vcl::ProfilingInput input{payload.data(), payload.size(), raw.data(), raw.size()};
        vcl::ProfilingHandle* profiling = nullptr;
        vcl::LogHandle* log = nullptr;
        const vcl::Status created = OPENNPU_VCL(library_, vclProfilingCreate)(&input, &profiling, &log);
        check_vcl(created, kAction, library_, log);
        const VclOwned<vcl::ProfilingHandle> owned(profiling, OPENNPU_VCL(library_, vclProfilingDestroy));
        vcl::ProfilingOutput output{};
        check_vcl(
            OPENNPU_VCL(library_, vclGetDecodedProfilingBuffer)(profiling, vcl::ProfilingOutput::kLayers, &output),
            kAction, library_, log);
        return array_of<ze::LayerProfile>({output.data, output.size});
    }

private:
    bool ask_about(const std::string& key, const char* value) const override {
        const VclInstance instance(*source_, library_, nullptr);
        const auto result =
            OPENNPU_VCL(library_, vclGetCompilerIsOptionSupported)(instance.handle(), key.c_str(), value);
        // A compiler in another process may have died, and that failure must not be remembered as a no.
        if (is_isolated() && result != vcl::Status::UnsupportedFeature) {
            instance.check(result, "tell whether it has the option " + quote(key));
        }
        return result == vcl::Status::Success;
    }

    std::shared_ptr<const CompilerSource> source_;
    SharedLibrary library_;
    Version version_;
};

}  // namespace

std::unique_ptr<CompilerAdapter> open_plugin_compiler(std::shared_ptr<const CompilerSource> source) {
    return std::make_unique<PluginCompiler>(std::move(source));
}

}  // namespace opennpu

#undef OPENNPU_VCL
