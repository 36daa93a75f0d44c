// opennpu-compiler.exe FOLDER: serves the Windows compiler in that folder, under Wine. Its channel is standard input.
#include "intel_compiler/server/server.hpp"
#include "os/windows/wine_child.hpp"

int wmain(int count, wchar_t** arguments) {  // NOLINT(bugprone-exception-escape): that is reported as a crash.
    const opennpu::wine_child::HostChannel host;
    host.send(&opennpu::protocol::kWineGreeting, 1);
    opennpu::bridge::serve({
        .receive = [&](void* data, std::size_t size) { host.receive(data, size); },
        .send = [&](const void* data, std::size_t size) { host.send(data, size); },
        .find = opennpu::wine_child::load_library(arguments[count - 1], L"openvino_intel_npu_compiler_loader.dll"),
        .start_thread = opennpu::wine_child::start_thread,
    });
}
