// What hands a plugin its pools of threads. No OpenVINO package ships these headers either: they are
// executor_manager.hpp and istreams_executor.hpp in src/inference/dev_api/openvino/runtime/threading of its sources.
// tests/cpp/openvino/abi_test.cpp holds the order of the virtual functions to the real object.
#pragma once

#include <openvino/runtime/properties.hpp>

#include "openvino/plugin_abi/openvino_plugin.hpp"

// NOLINTBEGIN: the shapes of these classes are OpenVINO's.
#pragma GCC visibility push(default)
namespace ov::threading {

/// Both are only ever passed on, so their members are left out.
class IStreamsExecutor {
public:
    struct Config {
        Any get_property(const std::string& key) const;
    };
};

class ExecutorManager {
public:
    virtual std::shared_ptr<ITaskExecutor> get_executor(const std::string& id) = 0;
    virtual std::shared_ptr<IStreamsExecutor> get_idle_cpu_streams_executor(const IStreamsExecutor::Config& config) = 0;
    virtual void set_property(const AnyMap& properties) = 0;
    virtual Any get_property(const std::string& key) const = 0;
    virtual std::size_t get_executors_number() const = 0;
    virtual std::size_t get_idle_cpu_streams_executors_number() const = 0;
    virtual void clear(const std::string& id) = 0;
    virtual ~ExecutorManager() = default;
    virtual void execute_task_by_streams_executor(hint::SchedulingCoreType cores, std::function<void()> task) = 0;
};

std::shared_ptr<ExecutorManager> executor_manager();

}  // namespace ov::threading
#pragma GCC visibility pop
// NOLINTEND
