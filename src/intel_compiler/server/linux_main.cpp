// opennpu-compiler LIBRARY: serves Intel's Linux compiler.

#include <iostream>
#include <thread>

#include "base/error.hpp"
#include "intel_compiler/server/server.hpp"
#include "os/host_link.hpp"
#include "os/shared_library.hpp"

int main(int count, char** arguments) try {
    const opennpu::HostLink host;
    const opennpu::SharedLibrary library(arguments[count - 1]);
    if (library.find<void>("opennpu_is_bridge") != nullptr) {
        // The bridge would start this program again, without end.
        throw opennpu::Error("That library is OpenNPU's bridge, under the name of Intel's.");
    }
    const auto require_host = [](bool is_there) {
        if (!is_there) {
            // No destructor may run, since another thread may be in a compile. Nothing here needs saving.
            std::_Exit(0);
        }
    };
    opennpu::bridge::serve({
        .receive = [&](void* data, std::size_t size) { require_host(host.channel().receive_bytes(data, size)); },
        .send = [&](const void* data, std::size_t size) { require_host(host.channel().send_bytes(data, size)); },
        .find = [&](const char* name) { return library.find<void>(name); },
        .start_thread = [](std::function<void()> work) { std::thread(std::move(work)).detach(); },
    });
} catch (const std::exception& error) {
    std::cerr << opennpu::Error::from_exception(error).reason() << '\n';
    std::_Exit(1);
}
