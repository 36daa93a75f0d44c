// Intel's plugin hands a call to NPUW before it looks at any key, and NPUW ignores those that it does not know
// (Plugin::compile_model and import_model_npuw in src/plugins/intel_npu/src/plugin/src/plugin.cpp). GenAI relies on
// that. It leaves all of its own keys, such as MAX_PROMPT_LEN, in the import of a BLOB_PATH, and some of them in a
// compile (compile_decoder_for_npu_impl in its src/cpp/src/utils.cpp). Which they are changes with each release.
#pragma once

#include <openvino/core/any.hpp>
#include <string_view>

namespace opennpu {

/// Whether a key is clearly meant for another program or device. A key that starts with NPU or OPENNPU is not, nor
/// is one that resembles a key of ours, so a mistyped CACHE_ENCRYPTION_CALLBACKS is still refused.
bool is_foreign_key(std::string_view key);

ov::AnyMap without_foreign_keys(ov::AnyMap properties);

}  // namespace opennpu
