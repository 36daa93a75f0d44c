// Stands in for Intel's compiler library: it writes an ELF file for the platform that it is asked for, with no tasks.
// With ELF_COMPILER_IS_OLD it reports a VCL version that no plugin can use.
#include "../synthetic_elf.hpp"
#include "core/abi/vcl.hpp"
#include "core/base/text.hpp"

namespace opennpu::vcl {

Result vclGetVersion(ApiVersion* api, ApiVersion* /*profiling*/) {
    *api = environment("ELF_COMPILER_IS_OLD") ? ApiVersion{7, 6} : kApiVersion;
    return Result::Success;
}

Result vclCompilerCreate(const CompilerDesc* /*desc*/, const DeviceDesc* device, Compiler** compiler,
                         LogHandle** /*log*/) {
    static int any_object = 0;
    *compiler = reinterpret_cast<Compiler*>(&any_object);
    return device->size == sizeof(DeviceDesc) ? Result::Success : Result::InvalidArgument;
}

Result vclCompilerGetProperties(Compiler* /*compiler*/, CompilerProperties* properties) {
    *properties = {"test", {8, 1}, 11};
    return Result::Success;
}

Result vclGetCompilerSupportedOptions(Compiler* /*compiler*/, char* options, std::uint64_t* size) {
    constexpr std::string_view kOptions = "NPU_PLATFORM";
    *size = options == nullptr ? kOptions.size() : kOptions.copy(options, *size);
    return Result::Success;
}

Result vclAllocatedExecutableCreate4(Compiler* compiler, Job job, Allocator* allocator, std::uint8_t** blob,
                                     std::uint64_t* size, Executable** executable) {
    const bool is_3720 =
        std::string_view(job.flags, job.flags_size).find(R"(NPU_PLATFORM="3720")") != std::string_view::npos;
    const std::string elf =
        (is_3720 ? testing::SyntheticElf{3, 2, {1, 2, 0}, {7, 0, 4}} : testing::SyntheticElf{}).bytes();
    *size = elf.size();
    *blob = allocator->allocate(allocator, *size);
    std::copy(elf.begin(), elf.end(), *blob);
    *executable = reinterpret_cast<Executable*>(compiler);
    return Result::Success;
}

Result vclGetCompilerIsOptionSupported(Compiler* /*compiler*/, const char* /*option*/, const char* /*value*/) {
    return Result::UnsupportedFeature;
}
Result vclExecutableGetCompatibilityString(Executable* /*executable*/, char* /*text*/, std::uint64_t* /*size*/) {
    return Result::UnsupportedFeature;
}
Result vclExecutableDestroy(Executable* /*executable*/) { return Result::Success; }
Result vclCompilerDestroy(Compiler* /*compiler*/) { return Result::Success; }

}  // namespace opennpu::vcl
