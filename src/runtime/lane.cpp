#include "runtime/lane.hpp"

namespace opennpu {

Lane::Lane(const Executable& executable) : executable_(executable) {
    if (executable.profiling() == Profiling::Layers) {
        layer_meter_.emplace(executable.graph());
    } else if (executable.profiling() == Profiling::Inferences) {
        inference_meter_.emplace(executable.context());
    }
}

void Lane::submit(const std::vector<void*>& addresses) {
    if (const std::uint64_t generation = executable_.queue_generation(); generation != queue_generation_) {
        recorded_.clear();
        job_.emplace(executable_.queue());
        queue_generation_ = generation;
    }
    if (addresses != recorded_) {
        try {
            !recorded_.empty() && executable_.context().device().can_change_arguments() ? update(addresses)
                                                                                        : record(addresses);
            job_->close();
        } catch (const std::exception&) {
            recorded_.clear();
            throw;
        }
        recorded_ = addresses;
    }
    job_->submit();
}

void Lane::record(const std::vector<void*>& addresses) {
    const Context& context = executable_.context();
    job_->clear();
    if (inference_meter_) {
        inference_meter_->append_start(job_->list());
    }
    if (context.device().can_change_arguments()) {
        const ze::MutableCommandIdDesc desc;
        context.check(context.api().zeCommandListGetNextCommandIdExp(job_->list(), &desc, &command_),
                      "record an inference");
    }
    executable_.graph().append_inference(job_->list(), addresses, layer_meter_ ? layer_meter_->query() : nullptr);
    if (inference_meter_) {
        inference_meter_->append_end(job_->list());
    }
}

void Lane::update(const std::vector<void*>& addresses) {
    changes_.resize(addresses.size());
    ze::MutableCommandsDesc desc;
    for (std::uint32_t index = 0; index < addresses.size(); ++index) {
        if (addresses[index] != recorded_[index]) {
            ze::MutableGraphArgumentDesc& change = changes_[index];
            change.command = command_;
            change.argument = index;
            change.value = addresses[index];
            change.next = std::exchange(desc.next, &change);
        }
    }
    const Context& context = executable_.context();
    context.check(context.api().zeCommandListUpdateMutableCommandsExp(job_->list(), &desc), "take a tensor");
}

bool Lane::wait(std::uint64_t timeout_ns) {
    const bool done = job_->wait(timeout_ns);
    if (done && inference_meter_) {
        inference_meter_->take_sample();
    }
    return done;
}

std::vector<ov::ProfilingInfo> Lane::profile() const {
    if (inference_meter_) {
        return inference_meter_->read();
    }
    return layer_meter_ ? layer_meter_->read(executable_.profile_decoder()) : std::vector<ov::ProfilingInfo>();
}

}  // namespace opennpu
