#pragma once

#include <future>
#include <map>

#include "virtual_npu/engine/program.hpp"
#include "virtual_npu/engine_process/engine_protocol.hpp"

namespace opennpu::engine {

/// Answers the requests of virtual_npu/engine_process/engine_protocol.hpp. Thread-safe.
class Engine {
public:
    static protocol::Nothing answer(const protocol::Ping& /*request*/) { return {}; }
    protocol::Nothing answer(const protocol::Map& request, const FileDescriptor& file);
    static std::vector<std::string> answer(const protocol::ListTypes& request);
    std::vector<Operation> answer(const protocol::ListOperations& request);
    protocol::Analysis answer(const protocol::Analyse& request);
    std::uint64_t answer(const protocol::Load& request);
    protocol::Nothing answer(const protocol::Unload& request);
    protocol::Outcome answer(const protocol::Run& request);

private:
    /// The driver keeps a block for as long as it names it.
    MutableBytes bytes_of(const protocol::Range& range);
    std::shared_ptr<ov::Model> read(const protocol::Model& model);

    ov::Core core_;
    /// Loads the CPU plugin while the driver is still copying the first model. If that fails, a compile says why.
    std::future<void> warm_up_ = std::async(std::launch::async, [this] { core_.get_versions("CPU"); });
    std::mutex mutex_;
    std::map<std::uint64_t, SharedBlock> blocks_;
    std::map<std::uint64_t, std::shared_ptr<Program>> programs_;
    std::uint64_t last_program_ = 0;
};

}  // namespace opennpu::engine
