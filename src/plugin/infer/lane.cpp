#include "plugin/infer/lane.hpp"

namespace opennpu {

Lane::Lane(const Executable& executable) : executable_(executable) {
    if (executable.measures_layers) {
        layer_query_ = executable.graph().lend_query();
    }
    if (executable.profiling == Profiling::Inferences) {
        inference_meter_.emplace(executable.context());
    }
}

void Lane::submit(const std::vector<Binding>& bindings) {
    if (const std::uint64_t generation = executable_.queue_generation(); generation != queue_generation_) {
        recorded_.clear();
        job_.emplace(executable_.queue());
        queue_generation_ = generation;
    }
    try {
        std::ptrdiff_t outdated = 0;
        if (bindings != recorded_) {
            outdated = std::ssize(dma_bufs_);
            executable_.context().memory().hold_dma_bufs(bindings, dma_bufs_);
            if (!recorded_.empty() && executable_.context().device().can_change_arguments()) {
                update(bindings);
            } else {
                record(bindings);
            }
            job_->close();
            recorded_ = bindings;
        }
        job_->submit();
        dma_bufs_.erase(dma_bufs_.begin(), dma_bufs_.begin() + outdated);
    } catch (const std::exception&) {
        // The driver applies changes during the submit, and forgets them if that fails
        // (intel/linux-npu-driver, umd/vpu_driver/source/command/inference_execute.cpp).
        recorded_.clear();
        throw;
    }
}

void Lane::record(const std::vector<Binding>& bindings) {
    const Context& context = executable_.context();
    job_->clear();
    if (inference_meter_) {
        inference_meter_->append_timestamp(job_->list(), InferenceMeter::Start);
    }
    if (context.device().can_change_arguments()) {
        ze::MutableCommandIdDesc desc;
        desc.flags =
            context.device().has_first_mutable_lists() ? ze::MutableCommandIdDesc::kOriginalGraphArguments : desc.flags;
        context.check(context.api().zeCommandListGetNextCommandIdExp(job_->list(), &desc, &command_),
                      "record an inference");
    }
    executable_.graph().append_inference(job_->list(), bindings, layer_query_.get());
    if (inference_meter_) {
        inference_meter_->append_timestamp(job_->list(), InferenceMeter::End);
    }
}

void Lane::update(const std::vector<Binding>& bindings) {
    const Context& context = executable_.context();
    // Each change gets a call of its own, since the driver refuses a chain of more than 20 (intel/linux-npu-driver,
    // umd/level_zero_driver/include/nested_structs_handler.hpp). It applies them all at once in the submit.
    ze::MutableGraphArgumentDesc change;
    change.structure_type = context.device().has_first_mutable_lists() ? ze::MutableGraphArgumentDesc::kOriginalType
                                                                       : ze::MutableGraphArgumentDesc::kType;
    change.command = command_;
    ze::MutableCommandsDesc desc;
    desc.next = &change;
    for (std::uint32_t index = 0; index < bindings.size(); ++index) {
        if (bindings[index] != recorded_[index]) {
            change.argument = index;
            change.value = bindings[index].address;
            context.check(context.api().zeCommandListUpdateMutableCommandsExp(job_->list(), &desc), "take a tensor");
        }
    }
}

bool Lane::wait(const Deadline& deadline) {
    const bool done = job_->wait(deadline);
    if (done && inference_meter_) {
        inference_meter_->take_sample();
    }
    return done;
}

std::vector<ov::ProfilingInfo> Lane::profile() const {
    if (inference_meter_) {
        return inference_meter_->read();
    }
    return executable_.profiling == Profiling::Layers ? layer_times(executable_, layer_query_.get())
                                                      : std::vector<ov::ProfilingInfo>();
}

}  // namespace opennpu
