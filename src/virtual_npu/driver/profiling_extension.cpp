#include "virtual_npu/driver/command_list.hpp"
#include "virtual_npu/driver/extensions.hpp"

namespace opennpu::virtual_npu {
namespace {

using ze::Result;

struct ProfilingPool : Object<ze::ProfilingPool> {
    explicit ProfilingPool(Graph& owner) : graph(share(owner)) {}
    std::weak_ptr<Graph> graph;
};

Result create_pool(ze::Graph* graph, std::uint32_t /*count*/, ze::ProfilingPool** pool) {
    return guarded([&] {
        if (!as<Graph>(graph).profiles()) {
            throw Refusal(Result::InvalidArgument, "The graph was compiled without PERF_COUNT.");
        }
        as<Graph>(graph).change_profiling_pools();
        deref(pool) = create<ProfilingPool>(as<Graph>(graph));
    });
}

Result destroy_pool(ze::ProfilingPool* pool) {
    guarded([&] {
        if (const auto graph = as<ProfilingPool>(pool).graph.lock()) {
            graph->change_profiling_pools();
        }
    });
    return destroy<ProfilingPool>(pool);
}

Result create_profiling_query(ze::ProfilingPool* pool, std::uint32_t /*index*/, ze::ProfilingQuery** query) {
    return guarded([&] {
        as<ProfilingPool>(pool);
        deref(query) = create<ProfilingQuery>();
    });
}

// The raw form is the list of layers too, so the compiler library has nothing to decode.
Result get_profile(ze::ProfilingQuery* handle, ze::ProfileKind kind, std::uint32_t* size, std::uint8_t* data) {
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

Result get_profiling_properties(ze::Device* /*device*/, ze::ProfilingProperties* properties) {
    return guarded([&] { deref(properties).version = Version{1, 0}.packed(); });
}

Result get_profiling_log(ze::ProfilingQuery* /*query*/, std::uint32_t* size, char* log) {
    return guarded([&] { answer_text(last_error(), size, log); });
}

}  // namespace

const ze::ProfilingTable& profiling_table() {
    static constexpr ze::ProfilingTable kTable{
        .create_pool = create_pool,
        .destroy_pool = destroy_pool,
        .create_query = create_profiling_query,
        .destroy_query = destroy<ProfilingQuery, ze::ProfilingQuery>,
        .get_data = get_profile,
        .get_properties = get_profiling_properties,
        .get_log = get_profiling_log,
    };
    return kTable;
}

}  // namespace opennpu::virtual_npu
