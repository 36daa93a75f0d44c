// The calls from libopennpu_plugin.so into the plugin of one family. They use C types alone, since the two libraries
// may be built with different layouts of std::string.
#pragma once

#include <cstddef>

namespace opennpu::protocol {

#pragma GCC visibility push(default)
extern "C" {
/// Fills the caller's `std::shared_ptr<ov::IPlugin>`. `caller` is an address in its libopenvino. As OpenVINO expects
/// of a plugin's entry point, a refusal is an exception.
void opennpu_create_plugin(void* plugin, const void* caller, const char* library_folder);
/// The inferences and callbacks that the plugin's threads have yet to finish.
std::size_t opennpu_unfinished_tasks() noexcept;
}
#pragma GCC visibility pop

}  // namespace opennpu::protocol
