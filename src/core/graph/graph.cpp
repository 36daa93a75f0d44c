#include "core/graph/graph.hpp"

namespace opennpu {

Graph::Graph(std::shared_ptr<Context> context, const ze::GraphDesc& desc, std::shared_ptr<const void> input)
    : context_(std::move(context)), input_(std::move(input)), handle_(nullptr, context_->device().graph().destroy) {
    const Device& device = context_->device();
    ze::Graph* created = nullptr;
    if (const auto result = device.graph().create(context_->handle(), device.handle(), &desc, &created);
        result != ze::Result::Success) {
        context_->fail(result, desc.format == ze::GraphFormat::Model ? "compile the model" : "load the blob",
                       device.build_log());
    }
    handle_.reset(created);
    arguments_ = GraphArguments::of(device, created);
}

SharedBytes Graph::binary() const {
    const Device& device = context_->device();
    if (device.has_graph(7)) {
        std::size_t size = 0;
        const std::uint8_t* data = nullptr;
        context_->check(device.graph().get_binary(handle(), &size, &data), "give the compiled model");
        return {{data, size}};
    }
    const auto copy = std::make_shared<std::vector<std::uint8_t>>();
    const auto call = [&](std::size_t* size, std::uint8_t* data) {
        return device.graph().copy_binary(handle(), size, data);
    };
    context_->check(fetch<std::vector<std::uint8_t>, std::size_t>(*copy, call), "give the compiled model");
    return {*copy, copy};
}

std::string Graph::descriptor() const {
    const Device& device = context_->device();
    std::string text;
    if (device.api_version() >= Version{1, 16} && device.api().zeDeviceGetRuntimeRequirements != nullptr) {
        ze::GraphRequirementsDesc desc;
        desc.graph = handle();
        fetch_text<std::size_t>(text, [&](std::size_t* size, char* data) {
            return device.api().zeDeviceGetRuntimeRequirements(device.handle(), &desc, size, data);
        });
    }
    return text;
}

void Graph::initialize(const std::shared_ptr<Queue>& queue) {
    using Stages = ze::GraphProperties2;
    constexpr std::string_view kAction = "load the model's weights";
    const Device& device = context_->device();
    Stages stages;
    stages.initialization = Stages::kInitializeByCommand;
    if (device.has_graph(8)) {
        context_->check(device.graph().get_properties_2(handle(), &stages), "describe a graph");
    }
    if ((stages.initialization & Stages::kInitializeByCall) != 0) {
        if (const auto result = device.graph().initialize(handle()); result != ze::Result::Success) {
            context_->fail(result, kAction, device.build_log());
        }
    }
    if ((stages.initialization & Stages::kInitializeByCommand) != 0) {
        Job job(queue);
        context_->check(device.graph().append_initialize(job.list(), handle(), nullptr, 0, nullptr), kAction);
        job.close();
        try {
            job.submit();
            job.wait(ze::kWaitForever);
        } catch (const DriverError& error) {
            throw DriverError(error.result(), kAction, error.log());
        }
    }
}

void Graph::evict() {
    if (context_->device().has_graph(16)) {
        context_->check(context_->device().graph().evict(handle()), "unload the model's weights");
    }
}

void Graph::append_inference(ze::CommandList* list, std::span<void* const> addresses, ze::ProfilingQuery* query) {
    const ze::GraphTable& table = context_->device().graph();
    const std::scoped_lock lock(recording_);
    for (std::uint32_t index = 0; index < addresses.size(); ++index) {
        context_->check(table.set_argument(handle(), index, addresses[index]), "take a tensor");
    }
    context_->check(table.append_execute(list, handle(), query, nullptr, 0, nullptr), "record an inference");
}

}  // namespace opennpu
