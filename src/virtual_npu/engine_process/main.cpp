// The engine's process: opennpu-engine [LIBRARY...] LIBOPENVINO. It loads those, and the engine that was built for
// that OpenVINO.

#include <iostream>
#include <thread>

#include "openvino/releases/family_library.hpp"
#include "os/host_link.hpp"
#include "os/own_process.hpp"
#include "virtual_npu/engine_process/engine_protocol.hpp"

namespace opennpu {
namespace {

using Serve = decltype(protocol::opennpu_serve_channel);

Serve* load_engine(const HostLink& host, std::span<char*> libraries) {
    try {
        for (const char* library : libraries.first(libraries.size() - 1)) {
            const SharedLibrary loaded(library);
        }
        auto* const serve = open_with_openvino("engine", libraries.back()).require<Serve>("opennpu_serve_channel");
        std::filesystem::current_path("/");  // So that it keeps no folder of the host's in use.
        host.channel().send(protocol::kDone, {});
        return serve;
    } catch (const std::exception& error) {
        host.channel().send(protocol::kRefused, Error::from_exception(error).to_text());
        throw;
    }
}

}  // namespace
}  // namespace opennpu

int main(int count, char** arguments) try {
    const opennpu::HostLink host;
    auto* const serve = opennpu::load_engine(host, {arguments + 1, arguments + count});
    // Under `ulimit -s unlimited` a thread gets only 2 MiB, and OpenVINO's passes recurse.
    opennpu::set_thread_stack_size(std::size_t{16} << 20U);
    while (true) {
        std::thread(serve, host.next_message().attachment.duplicate()).detach();
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    std::_Exit(1);  // Other threads may be at work.
}
