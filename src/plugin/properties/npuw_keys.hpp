// The keys of Intel's NPUW. The plugin only stores them and passes them on, and NPUW validates them.
#pragma once

#include <array>
#include <string_view>

namespace opennpu {

inline bool is_npuw_key(std::string_view key) { return key.starts_with("NPUW_") || key.starts_with("++NPUW_"); }

/// The one key without that prefix that NPUW acts on and the plugin does not (choose_kv_cache_storage_type in
/// src/plugins/intel_npu/src/plugin/npuw/llm_compiled_model.cpp). It can only be passed to a call.
inline constexpr std::string_view kKvCachePrecision = "KV_CACHE_PRECISION";

/// The NPUW keys, of any release, that change what is compiled. OpenVINO's core builds a cache key only from keys that
/// a plugin names (create_compile_config in src/inference/src/dev/core_impl.cpp). They are listed here because asking
/// Intel's library for them would load it for every model.
// clang-format off
inline constexpr auto kNpuwCacheKeys = std::to_array<std::string_view>({
    "++NPUW_LLM_GENERATE_CONFIG", "++NPUW_LLM_PREFILL_CONFIG", "++NPUW_LLM_SHARED_HEAD_CONFIG", "NPUW_ATTN",
    "NPUW_ATTN_DYN", "NPUW_ATTN_HFA_FUSED", "NPUW_ATTN_HFA_MASK_SKIPPING", "NPUW_ATTN_NO_COPY", "NPUW_CWAI",
    "NPUW_DCOFF_SCALE", "NPUW_DCOFF_TYPE", "NPUW_DEVICES", "NPUW_DQ", "NPUW_DQ_FULL", "NPUW_EAGLE",
    "NPUW_ENSURE_COMPATIBILITY", "NPUW_F16IC", "NPUW_FALLBACK_EXEC", "NPUW_FLUX2", "NPUW_FOLD", "NPUW_FOLD_ONLY",
    "NPUW_FUNCALL_ASYNC", "NPUW_FUNCALL_FOR_ALL", "NPUW_FUSE_UNFOLDED", "NPUW_GQA", "NPUW_HOST_GATHER", "NPUW_KOKORO",
    "NPUW_KOKORO_BLOCK_SIZE", "NPUW_KOKORO_OVERLAP_SIZE", "NPUW_LLM", "NPUW_LLM_BATCH_DIM", "NPUW_LLM_CACHE_ROPE",
    "NPUW_LLM_ENABLE_BLOCK_BASED_KV_CACHE", "NPUW_LLM_ENABLE_CONTINUOUS_PREFILL", "NPUW_LLM_ENABLE_PREFIX_CACHING",
    "NPUW_LLM_ENABLE_SWA_KV_CACHE_SHRINK", "NPUW_LLM_GENERATE_ATTENTION_HINT", "NPUW_LLM_GENERATE_CONFIG",
    "NPUW_LLM_GENERATE_HINT", "NPUW_LLM_GENERATE_MOE_HINT", "NPUW_LLM_GENERATE_PYRAMID", "NPUW_LLM_MAX_CONTEXT_LEN",
    "NPUW_LLM_MAX_GENERATION_TOKEN_LEN", "NPUW_LLM_MAX_LORA_RANK", "NPUW_LLM_MAX_PROMPT_LEN",
    "NPUW_LLM_MIN_RESPONSE_LEN", "NPUW_LLM_OPTIMIZE_FP8", "NPUW_LLM_OPTIMIZE_LINCACHE_LAYOUT",
    "NPUW_LLM_OPTIMIZE_V_TENSORS", "NPUW_LLM_PREFILL_ATTENTION_HINT", "NPUW_LLM_PREFILL_CHUNK_SIZE",
    "NPUW_LLM_PREFILL_CONFIG", "NPUW_LLM_PREFILL_HINT", "NPUW_LLM_PREFILL_MOE_HINT",
    "NPUW_LLM_PREFIX_CACHING_BLOCK_SIZE", "NPUW_LLM_PREFIX_CACHING_MAX_NUM_BLOCKS", "NPUW_LLM_PROPAGATE_SLICE_UP",
    "NPUW_LLM_SEQ_LEN_DIM", "NPUW_LLM_SHARED_HEAD", "NPUW_LLM_SHARED_HEAD_CONFIG", "NPUW_LLM_SWA_HEADROOM",
    "NPUW_LLM_SWA_LEN", "NPUW_LLM_VOCAB_ASYM_SHARED", "NPUW_MM_GATED", "NPUW_MOE_POOL_SIZE",
    "NPUW_MOE_TOKEN_CHUNK_SIZE", "NPUW_ONLINE_AVOID", "NPUW_ONLINE_ISOLATE", "NPUW_ONLINE_KEEP_BLOCKS",
    "NPUW_ONLINE_KEEP_BLOCKS_TAGGED", "NPUW_ONLINE_KEEP_BLOCK_SIZE", "NPUW_ONLINE_MIN_SIZE", "NPUW_ONLINE_NO_FOLD",
    "NPUW_ONLINE_PIPELINE", "NPUW_PA", "NPUW_PLAN", "NPUW_PMM", "NPUW_SLICE_OUT", "NPUW_SPATIAL", "NPUW_SPATIAL_DYN",
    "NPUW_SPATIAL_NWAY", "NPUW_SUBMODEL_DEVICE", "NPUW_TEXT_EMBED", "NPUW_TEXT_RERANK", "NPUW_UNFOLD_IREQS",
    "NPUW_UNQDQ", "NPUW_WEIGHTS_BANK", "NPUW_WEIGHTS_BANK_ALLOC", "NPUW_WHISPER", "NPUW_WHISPER_DECOMPOSE_SDPA",
    "NPUW_WHISPER_EOS_TOKEN", kKvCachePrecision,
});
// clang-format on

}  // namespace opennpu
