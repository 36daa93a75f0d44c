// The functions of the profiling extension (intel/level-zero-npu-extensions, ze_graph_profiling_ext.h).
#include "virtual_npu/driver/command_list.hpp"

namespace opennpu::virtual_npu {
namespace {

using ze::Result;

struct ProfilingPool : Object<ze::ProfilingPoolHandle> {
    explicit ProfilingPool(VirtualGraph& owner) : graph(share(owner)) {}
    std::weak_ptr<VirtualGraph> graph;
};

Result create_pool(ze::GraphHandle* graph, std::uint32_t /*count*/, ze::ProfilingPoolHandle** pool) {
    return guarded([&] {
        if (!as<VirtualGraph>(graph).profiles()) {
            throw Refusal(Result::InvalidArgument, "The graph was compiled without PERF_COUNT.");
        }
        as<VirtualGraph>(graph).change_profiling_pools();
        deref(pool) = create<ProfilingPool>(as<VirtualGraph>(graph));
    });
}

Result destroy_pool(ze::ProfilingPoolHandle* pool) {
    guarded([&] {
        if (const auto graph = as<ProfilingPool>(pool).graph.lock()) {
            graph->change_profiling_pools();
        }
    });
    return destroy<ProfilingPool>(pool);
}

Result create_profiling_query(ze::ProfilingPoolHandle* pool, std::uint32_t /*index*/,
                              ze::ProfilingQueryHandle** query) {
    return guarded([&] {
        as<ProfilingPool>(pool);
        deref(query) = create<ProfilingQuery>();
    });
}

// The raw form of a virtual profile is the list of layers too, so the virtual compiler has nothing to decode.
Result get_profile(ze::ProfilingQueryHandle* handle, ze::ProfileKind kind, std::uint32_t* size, std::uint8_t* data) {
    return guarded([&] {
        auto& query = as<ProfilingQuery>(handle);
        if (kind != ze::ProfileKind::Layers && kind != ze::ProfileKind::Raw) {
            throw Refusal(Result::UnsupportedFeature, "Only layers are profiled.");
        }
        const std::scoped_lock lock(query.mutex);
        const auto* bytes = reinterpret_cast<const std::uint8_t*>(query.layers.data());
        answer(Bytes(bytes, query.layers.size() * sizeof(ze::LayerProfile)), size, data);
    });
}

Result get_profiling_properties(ze::DeviceHandle* /*device*/, ze::ProfilingProperties* properties) {
    return guarded([&] { deref(properties).version = Version{1, 0}.packed(); });
}

ze::Result get_query_log(ze::ProfilingQueryHandle* /*query*/, std::uint32_t* size, char* log) {
    return guarded([&] { answer_text(last_error(), size, log); });
}

}  // namespace

constinit const ze::ProfilingTable kProfilingTable{
    .create_pool = create_pool,
    .destroy_pool = destroy_pool,
    .create_query = create_profiling_query,
    .destroy_query = destroy<ProfilingQuery, ze::ProfilingQueryHandle>,
    .get_data = get_profile,
    .get_properties = get_profiling_properties,
    .get_log = get_query_log,
};

}  // namespace opennpu::virtual_npu
