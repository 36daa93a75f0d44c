// The virtual compiler as a library.
#include "intel_compiler/vcl_exports/compiler.hpp"
#include "virtual_npu/compiler/compiler.hpp"

namespace opennpu {
namespace {

std::unique_ptr<vcl::Compiler> compiler_in_plugin(virtual_npu::Machine& machine) {
    return std::make_unique<virtual_npu::VirtualCompiler>(virtual_npu::share(machine),
                                                          virtual_npu::VirtualCompiler::Home::InPlugin);
}

}  // namespace

std::unique_ptr<vcl::Compiler> vcl::open_compiler(const CompilerDesc& /*desc*/, const DeviceDesc& /*device*/) {
    return compiler_in_plugin(virtual_npu::Machine::process_default());
}

// The virtual driver's raw form is the list of layers already.
std::vector<std::uint8_t> vcl::decode_layers(Bytes /*payload*/, Bytes raw) { return {raw.begin(), raw.end()}; }

vcl::Status virtual_abi::opennpuVirtualCompilerCreate(MachineHandle* machine, vcl::Compiler** compiler,
                                                      vcl::LogHandle** log) {
    return vcl::create_compiler([&] { return compiler_in_plugin(virtual_npu::as<virtual_npu::Machine>(machine)); },
                                compiler, log);
}

}  // namespace opennpu
