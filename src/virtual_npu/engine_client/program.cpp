#include "virtual_npu/engine_client/program.hpp"

namespace opennpu::virtual_npu {

RemoteProgram::RemoteProgram(const ModelSummary& arguments, const ModelParts& parts, bool half_precision)
    : model_(parts),
      input_count_(arguments.inputs.size()),
      number_(model_.engine().call(protocol::Load{model_.ranges(), arguments, half_precision})) {}

RemoteProgram::~RemoteProgram() {
    try {
        model_.engine().call(protocol::Unload{number_});
    } catch (const std::exception&) {  // An engine that has died holds nothing.
    }
}

RemoteProgram::Staging RemoteProgram::idle_staging() {
    Staging staging;
    if (const std::scoped_lock lock(mutex_); !idle_stagings_.empty()) {
        staging = std::move(idle_stagings_.back());
        idle_stagings_.pop_back();
    }
    return staging;
}

protocol::Outcome RemoteProgram::run(std::span<const MutableBytes> arguments, bool profile) {
    RemoteEngine& engine = model_.engine();
    Staging staging = idle_staging();
    staging.resize(arguments.size());
    protocol::Run request{.program = number_, .profile = profile};
    std::vector<std::size_t> staged_outputs;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const MutableBytes argument = arguments[index];
        auto range = engine.share(argument);
        if (!range) {
            if (!staging[index]) {
                staging[index] = std::make_unique<SharedBuffer>(argument.size());
            }
            const MutableBytes copy = staging[index]->pages().first(argument.size());
            if (index < input_count_) {
                std::copy(argument.begin(), argument.end(), copy.begin());
            } else {
                staged_outputs.push_back(index);
            }
            range = engine.share(copy);
        }
        request.arguments.push_back(range.value());
    }
    protocol::Outcome outcome = engine.call(request);
    for (const std::size_t index : staged_outputs) {
        std::copy_n(staging[index]->pages().begin(), arguments[index].size(), arguments[index].begin());
    }
    const std::scoped_lock lock(mutex_);
    idle_stagings_.push_back(std::move(staging));
    return outcome;
}

}  // namespace opennpu::virtual_npu
