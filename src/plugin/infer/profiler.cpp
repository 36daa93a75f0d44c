#include "plugin/infer/profiler.hpp"

#include "base/text.hpp"

namespace opennpu {
namespace {

ov::ProfilingInfo profiling_info_of(const ze::LayerProfile& layer) {
    using Status = ov::ProfilingInfo::Status;
    const auto microseconds = [](std::uint64_t ns) { return std::chrono::microseconds(ns / 1000); };
    ov::ProfilingInfo info{};
    info.status = layer.status == ze::LayerProfile::OptimizedOut ? Status::OPTIMIZED_OUT : Status::NOT_RUN;
    info.status = layer.status == ze::LayerProfile::Executed ? Status::EXECUTED : info.status;
    info.real_time = microseconds(layer.duration_ns);
    info.cpu_time = microseconds(layer.dpu_ns + layer.software_ns + layer.dma_ns);
    info.node_name = from_field(layer.name);
    info.node_type = from_field(layer.type);
    info.exec_type = layer.dpu_ns > 0 ? "DPU" : "DMA";
    info.exec_type = layer.software_ns > 0 || layer.dpu_ns + layer.dma_ns == 0 ? "Shave" : info.exec_type;
    return info;
}

}  // namespace

std::vector<ov::ProfilingInfo> layer_times(const Executable& executable, ze::ProfilingQueryHandle* query) {
    const ze::ProfilingTable& table = *executable.context().device().profiling_table();
    const auto data = [&](ze::ProfileKind kind) {
        std::vector<std::uint8_t> bytes;
        const auto call = [&](auto* size, auto* into) { return table.get_data(query, kind, size, into); };
        check(fetch(bytes, call), "give the layer times");
        return bytes;
    };
    // The compiler that made the blob decodes first, since the driver's may be too old for its measurements.
    auto layers = executable.decoder ? executable.decoder(data(ze::ProfileKind::Raw)) : std::nullopt;
    if (!layers) {
        layers = array_of<ze::LayerProfile>(data(ze::ProfileKind::Layers));
    }
    std::vector<ov::ProfilingInfo> infos(layers->size());
    std::transform(layers->begin(), layers->end(), infos.begin(), profiling_info_of);
    return infos;
}

InferenceMeter::InferenceMeter(Context& context)
    : context_(context),
      timestamps_(context.memory().allocate_shared(2 * sizeof(std::uint64_t), DeviceAccess::Writes)) {}

void InferenceMeter::append_timestamp(ze::CommandListHandle* list, Moment which) const {
    auto* const destination = reinterpret_cast<std::uint64_t*>(timestamps_.get()) + which;
    context_.check(context_.api().zeCommandListAppendBarrier(list, nullptr, 0, nullptr), "measure an inference");
    context_.check(context_.api().zeCommandListAppendWriteGlobalTimestamp(list, destination, nullptr, 0, nullptr),
                   "measure an inference");
}

void InferenceMeter::take_sample() {
    const auto* ticks = reinterpret_cast<const std::uint64_t*>(timestamps_.get());
    const std::uint64_t duration = ticks[End] - ticks[Start];
    ++samples_;
    total_ += duration;
    shortest_ = std::min(shortest_, duration);
    longest_ = std::max(longest_, duration);
}

std::vector<ov::ProfilingInfo> InferenceMeter::read() const {
    const std::uint64_t hertz = context_.device().properties().timer_resolution;
    if (samples_ == 0 || hertz == 0) {
        return {};
    }
    const auto entry = [&](const char* name, std::uint64_t ticks) {
        ov::ProfilingInfo info{};
        info.status = ov::ProfilingInfo::Status::EXECUTED;
        info.real_time = info.cpu_time = std::chrono::microseconds(ticks * 1'000'000 / hertz);
        info.node_name = info.node_type = info.exec_type = name;
        return info;
    };
    return {entry("AVG", total_ / samples_), entry("MIN", shortest_), entry("MAX", longest_)};
}

}  // namespace opennpu
