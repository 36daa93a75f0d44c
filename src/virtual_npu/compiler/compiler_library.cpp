// Puts the virtual compiler behind the VCL entry points, where it plays the compiler that a plugin loads.
#include "virtual_npu/compiler/compiler.hpp"

namespace opennpu {

using virtual_npu::VirtualCompiler;

std::unique_ptr<vcl::Compiler> vcl::open_compiler(const CompilerDesc& /*desc*/, const DeviceDesc& /*device*/) {
    return std::make_unique<VirtualCompiler>(virtual_npu::Machine::process_default(), VirtualCompiler::Home::InPlugin);
}

// The virtual driver's raw form is the list of layers already.
std::vector<std::uint8_t> vcl::decode_layers(Bytes /*payload*/, Bytes raw) { return {raw.begin(), raw.end()}; }

vcl::Status virtual_abi::opennpuVirtualCompilerCreate(MachineHandle* machine, vcl::Compiler** compiler,
                                                      vcl::LogHandle** log) {
    const auto open = [&] {
        return std::make_unique<VirtualCompiler>(virtual_npu::as<virtual_npu::Machine>(machine),
                                                 VirtualCompiler::Home::InPlugin);
    };
    return vcl::create_compiler(open, compiler, log);
}

}  // namespace opennpu
