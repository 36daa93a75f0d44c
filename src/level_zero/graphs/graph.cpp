#include "level_zero/graphs/graph.hpp"

namespace opennpu {

Graph::Graph(std::shared_ptr<Context> context, const ze::GraphDesc& desc, SharedBytes payload)
    : context_(std::move(context)),
      was_compiled_(desc.format == ze::GraphFormat::Model),
      is_persistent_((desc.flags & ze::GraphDesc::kPersistentInput) != 0),
      payload_(std::move(payload)) {
    const Device& device = context_->device();
    ze::GraphHandle* created = nullptr;
    context_->check(device.graph().create(context_->handle(), device.handle(), &desc, &created),
                    was_compiled_ ? "compile the model" : "load the blob", &Device::build_log);
    handle_ = {created, device.graph().destroy};
    arguments_ = GraphArguments::of(device, created);
}

SharedBytes Graph::binary() const {
    // For a loaded payload, the driver would only give our own pointer back.
    if (!was_compiled_) {
        const std::scoped_lock lock(payload_mutex_);
        return payload_;
    }
    context_->birthplace().require_here();
    const Device& device = context_->device();
    if (device.has(GraphFeature::BinaryWithoutCopy)) {
        std::size_t size = 0;
        const std::uint8_t* data = nullptr;
        context_->check(device.graph().get_binary(handle(), &size, &data), "give the compiled model");
        return {{data, size}};
    }
    const auto copy = std::make_shared<std::vector<std::uint8_t>>();
    const auto call = [&](auto* size, auto* data) { return device.graph().copy_binary(handle(), size, data); };
    context_->check(fetch<std::size_t>(*copy, call), "give the compiled model");
    return {*copy, copy};
}

std::string Graph::descriptor() const {
    const Device& device = context_->device();
    std::string text;
    if (device.api_version() >= Version{1, 16} && device.api().zeDeviceGetRuntimeRequirements != nullptr) {
        ze::GraphRequirementsDesc desc;
        desc.graph = handle();
        const ze::Result result = fetch_text<std::size_t>(text, [&](std::size_t* size, char* data) {
            return device.api().zeDeviceGetRuntimeRequirements(device.handle(), &desc, size, data);
        });
        if (!is_absent(result) && result != ze::Result::NotAvailable) {
            context_->check(result, "give the model's requirements");
        }
    }
    return text;
}

void Graph::initialize(const std::shared_ptr<Queue>& queue) {
    using Stages = ze::GraphProperties2;
    constexpr std::string_view kAction = "load the model's weights";
    const Device& device = context_->device();
    Stages stages;
    stages.initialization = Stages::kInitializeByCommand;
    if (device.has(GraphFeature::InitializeByCall)) {
        context_->check(device.graph().get_properties_2(handle(), &stages), "describe a graph");
    }
    if ((stages.initialization & Stages::kInitializeByCall) != 0) {
        context_->check(device.graph().initialize(handle()), kAction);
    }
    if ((stages.initialization & Stages::kInitializeByCommand) != 0) {
        Job job(queue);
        context_->check(device.graph().append_initialize(job.list(), handle(), nullptr, 0, nullptr), kAction);
        job.close();
        job.submit(kAction);
        job.wait(std::nullopt, kAction);
    }
}

bool Graph::copies_payload() const {
    if (!is_persistent_) {
        return !was_compiled_ && context_->device().has(GraphFeature::PayloadMayBeFreed);
    }
    ze::GraphProperties3 properties;
    context_->check(context_->device().graph().get_properties_3(handle(), &properties), "describe a graph");
    return (properties.flags & ze::GraphProperties3::kWeightsAreCopied) != 0;
}

void Graph::release_payload() {
    // Declared before the lock, so that the payload is freed after the lock is released.
    SharedBytes released;
    const std::scoped_lock lock(payload_mutex_);
    std::swap(payload_, released);
}

std::shared_ptr<ze::ProfilingQueryHandle> Graph::lend_query() {
    std::unique_lock lock(meters_mutex_);
    if (idle_queries_.empty()) {
        const ze::ProfilingTable& table = *context_->device().profiling_table();
        auto pool = context_->create("measure layers", table.destroy_pool, table.create_pool, handle(), 1U);
        auto query = context_->create("measure layers", table.destroy_query, table.create_query, pool.get(), 0U);
        meters_.push_back({std::move(pool), std::move(query)});
        // Giving a query back must not allocate, since that happens in a deleter.
        idle_queries_.reserve(meters_.size());
        idle_queries_.push_back(meters_.back().query.get());
    }
    ze::ProfilingQueryHandle* const query = idle_queries_.back();
    idle_queries_.pop_back();
    lock.unlock();
    return {query, [this](ze::ProfilingQueryHandle* idle) {
                const std::scoped_lock again(meters_mutex_);
                idle_queries_.push_back(idle);
            }};
}

std::shared_ptr<ze::ProfilingQueryHandle> Graph::lend_query_if_measured() {
    try {
        return context_->device().profiling_table() != nullptr ? lend_query() : nullptr;
    } catch (const DriverError&) {
        return nullptr;
    }
}

bool Graph::measures_layers(bool wanted) {
    const Device& device = context_->device();
    ze::GraphProperties3 properties;
    if (!wanted && device.profiling_table() != nullptr && device.has(GraphFeature::ProfilingFlag) &&
        device.graph().get_properties_3(handle(), &properties) == ze::Result::Success) {
        return (properties.flags & ze::GraphProperties3::kProfiling) != 0;
    }
    return lend_query_if_measured() != nullptr;
}

void Graph::evict() {
    if (context_->device().has(GraphFeature::Eviction)) {
        context_->check(context_->device().graph().evict(handle()), "unload the model's weights");
    }
}

void Graph::append_inference(ze::CommandListHandle* list, std::span<const Binding> bindings,
                             ze::ProfilingQueryHandle* query) {
    const ze::GraphTable& table = context_->device().graph();
    const std::scoped_lock lock(recording_);
    for (std::uint32_t index = 0; index < bindings.size(); ++index) {
        context_->check(table.set_argument(handle(), index, bindings[index].address), "take a tensor");
    }
    context_->check(table.append_execute(list, handle(), query, nullptr, 0, nullptr), "record an inference");
}

}  // namespace opennpu
