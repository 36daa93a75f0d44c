// Holds the only compiled copy of fmt. Header-only fmt would add seconds to the build of every file, and a system's
// libfmt.so cannot be shipped with the plugin.
#include <fmt/format.h>

namespace opennpu {
namespace {

[[gnu::used]] std::string (*const kept_vformat)(fmt::string_view, fmt::format_args) = fmt::vformat;
[[gnu::used]] void (*const kept_assert_fail)(const char*, int, const char*) = fmt::detail::assert_fail;

}  // namespace
}  // namespace opennpu
