// The VCL interface, over the compiler that the library defines.
#include "intel_compiler/vcl_exports/compiler.hpp"
#include "level_zero/entry_points/entry_point.hpp"

namespace opennpu::vcl {

struct Executable {
    std::string descriptor;
    /// Empty if the caller gave the memory.
    std::vector<std::uint8_t> payload;
};

struct Query {
    std::string layers;
};

struct Profiling {
    std::vector<std::uint8_t> layers;
};

/// There is one log, which holds the calling thread's last failure.
struct LogHandle {};

namespace {

constexpr ApiVersion kProfilingVersion{2, 0};

template <class Body>
Result vcl_call(Body body) noexcept {
    switch (guarded(body)) {
        case ze::Result::Success:
            return Result::Success;
        case ze::Result::OutOfHostMemory:
            return Result::OutOfMemory;
        case ze::Result::DeviceLost:  // VCL has no code for it. The log has its kind, and for clients its name.
            guarded([] { last_error().insert(0, "ZE_RESULT_ERROR_DEVICE_LOST. "); });
            return Result::Unknown;
        case ze::Result::UnsupportedFeature:
            return Result::UnsupportedFeature;
        default:
            return Result::InvalidArgument;
    }
}

void give_log(LogHandle** log) {
    static LogHandle only_log;
    if (log != nullptr) {
        *log = &only_log;
    }
}

Bytes model_of(const Job& job) { return {&deref(job.model), job.model_size}; }

std::string_view flags_of(const Job& job) {
    const std::string_view flags(job.flags, job.flags != nullptr ? job.flags_size : 0);
    return flags.substr(0, flags.find('\0'));
}

std::uint8_t* allocate_with(Allocator& allocator, std::size_t size) { return allocator.allocate(&allocator, size); }

std::uint8_t* allocate_with(const PlainAllocator& allocator, std::size_t size) { return allocator.allocate(size); }

template <class CallersAllocator>
std::uint8_t* give_memory(CallersAllocator& allocator, std::size_t needed, std::uint8_t** memory, std::uint64_t* size) {
    deref(size) = needed;
    deref(memory) = allocate_with(allocator, needed);
    return *memory != nullptr ? *memory : throw std::bad_alloc();
}

/// Returns the descriptor.
template <class CallersAllocator>
std::string compile_into(Compiler* compiler, const Job& job, CallersAllocator& allocator, std::uint8_t** blob,
                         std::uint64_t* size) {
    const auto allocate = [&](std::size_t needed) { return give_memory(allocator, needed, blob, size); };
    return deref(compiler).compile(model_of(job), flags_of(job), allocate);
}

template <class T>
Result delete_handle(T* handle) {
    delete handle;
    return Result::Success;
}

}  // namespace

Result vclGetVersion(ApiVersion* api, ApiVersion* profiling) {
    return vcl_call([&] {
        deref(api) = kApiVersion;
        deref(profiling) = kProfilingVersion;
    });
}

Result create_compiler(const std::function<std::unique_ptr<Compiler>()>& open, Compiler** compiler, LogHandle** log) {
    give_log(log);
    return vcl_call([&] {
        Compiler*& created = deref(compiler);
        created = open().release();
    });
}

Result vclCompilerCreate(const CompilerDesc* desc, const DeviceDesc* device, Compiler** compiler, LogHandle** log) {
    const auto open = [&] {
        return open_compiler(desc != nullptr ? *desc : CompilerDesc(), device != nullptr ? *device : DeviceDesc());
    };
    return create_compiler(open, compiler, log);
}

Result vclCompilerDestroy(Compiler* compiler) { return delete_handle(compiler); }

Result vclCompilerGetProperties(Compiler* compiler, CompilerProperties* properties) {
    return vcl_call([&] {
        const Version version = deref(compiler).version();
        deref(properties) = {compiler->name(), {version.major, version.minor}, 11};
    });
}

Result vclGetCompilerSupportedOptions(Compiler* compiler, char* options, std::uint64_t* size) {
    return vcl_call([&] { answer_text(deref(compiler).option_list(), size, options); });
}

Result vclGetCompilerIsOptionSupported(Compiler* compiler, const char* option, const char* value) {
    return vcl_call([&] {
        last_error().clear();
        return deref(compiler).accepts(&deref(option), value) ? ze::Result::Success : ze::Result::UnsupportedFeature;
    });
}

Result vclLogHandleGetString(LogHandle* /*log*/, std::size_t* size, char* text) {
    return vcl_call([&] { answer_text(last_error(), size, text); });
}

// Each release of Intel's plugin calls one of these, and demands that some of the others exist.
Result vclAllocatedExecutableCreate(Compiler* compiler, Job job, const PlainAllocator* allocator, std::uint8_t** blob,
                                    std::uint64_t* size) {
    return vcl_call([&] { compile_into(compiler, job, deref(allocator), blob, size); });
}

Result vclAllocatedExecutableCreate2(Compiler* compiler, Job job, Allocator* allocator, std::uint8_t** blob,
                                     std::uint64_t* size) {
    return vcl_call([&] { compile_into(compiler, job, deref(allocator), blob, size); });
}

Result vclAllocatedExecutableCreate3(Compiler* compiler, Job job, Allocator* allocator, std::uint8_t** blob,
                                     std::uint64_t* size, std::uint8_t** descriptor, std::uint64_t* descriptor_size) {
    return vcl_call([&] {
        const std::string text = compile_into(compiler, job, deref(allocator), blob, size);
        std::copy_n(text.c_str(), text.size() + 1,
                    give_memory(*allocator, text.size() + 1, descriptor, descriptor_size));
    });
}

Result vclAllocatedExecutableCreate4(Compiler* compiler, Job job, Allocator* allocator, std::uint8_t** blob,
                                     std::uint64_t* size, Executable** executable) {
    return vcl_call(
        [&] { deref(executable) = new Executable{compile_into(compiler, job, deref(allocator), blob, size)}; });
}

Result vclAllocatedExecutableCreateWSOneShot2(Compiler* compiler, Job job, Allocator* allocator,
                                              Executable** executable) {
    return vcl_call([&] {
        const auto allocate = [&](std::size_t needed) {
            std::uint8_t* graph = nullptr;
            std::uint64_t size = 0;
            return give_memory(deref(allocator), needed, &graph, &size);
        };
        deref(executable) = new Executable{deref(compiler).compile_weightless(model_of(job), flags_of(job), allocate)};
    });
}

Result vclExecutableCreate(Compiler* compiler, Job job, Executable** executable) {
    return vcl_call([&] {
        std::vector<std::uint8_t> payload;
        const auto allocate = [&](std::size_t needed) {
            payload.resize(needed);
            return payload.data();
        };
        std::string descriptor = deref(compiler).compile(model_of(job), flags_of(job), allocate);
        deref(executable) = new Executable{std::move(descriptor), std::move(payload)};
    });
}

Result vclExecutableGetSerializableBlob(Executable* executable, std::uint8_t* blob, std::uint64_t* size) {
    return vcl_call([&] { answer(deref(executable).payload, size, blob); });
}

Result vclExecutableGetCompatibilityString(Executable* executable, char* text, std::uint64_t* size) {
    return vcl_call([&] {
        answer_text(deref(executable).descriptor, size, text);
        return executable->descriptor.empty() ? ze::Result::UnsupportedFeature : ze::Result::Success;
    });
}

Result vclExecutableDestroy(Executable* executable) { return delete_handle(executable); }

Result vclQueryNetworkCreate(Compiler* compiler, Job job, Query** query) {
    return vcl_call([&] { deref(query) = new Query{deref(compiler).supported_layers(model_of(job), flags_of(job))}; });
}

Result vclQueryNetwork(Query* query, char* layers, std::uint64_t* size) {
    return vcl_call([&] { answer(deref(query).layers, size, layers); });
}

Result vclQueryNetworkDestroy(Query* query) { return delete_handle(query); }

Result vclProfilingCreate(const ProfilingInput* input, Profiling** profiling, LogHandle** log) {
    give_log(log);
    return vcl_call([&] {
        deref(profiling) =
            new Profiling{decode_layers({deref(input).blob, input->blob_size}, {input->raw, input->raw_size})};
    });
}

Result vclProfilingGetProperties(Profiling* /*profiling*/, ApiVersion* version) {
    return vcl_call([&] { deref(version) = kProfilingVersion; });
}

Result vclGetDecodedProfilingBuffer(Profiling* profiling, std::uint32_t kind, ProfilingOutput* output) {
    return vcl_call([&] {
        deref(output) = {deref(profiling).layers.data(), profiling->layers.size()};
        return kind == ProfilingOutput::kLayers ? ze::Result::Success : ze::Result::UnsupportedFeature;
    });
}

Result vclProfilingDestroy(Profiling* profiling) { return delete_handle(profiling); }

}  // namespace opennpu::vcl
