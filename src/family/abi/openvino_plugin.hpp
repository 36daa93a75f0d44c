// The classes through which ov::Core drives a device plugin. No OpenVINO package ships their headers.
//
// Names form the symbols that libopenvino exports, and the order of virtual functions forms the vtables, so neither
// may change. OpenVINO does not promise this interface: family/plugin/load_guard.cpp refuses any family but the one
// we were built for, and tests/cpp/abi_test.cpp measures the real objects.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <istream>
#include <memory>
#include <openvino/core/any.hpp>
#include <openvino/core/model.hpp>
#include <openvino/core/version.hpp>
#include <openvino/runtime/common.hpp>
#include <openvino/runtime/profiling_info.hpp>
#include <openvino/runtime/tensor.hpp>
#include <vector>

#include "family/abi/release.hpp"

// NOLINTBEGIN: the shapes of these classes are OpenVINO's.
#pragma GCC visibility push(default)
namespace ov {

class ICompiledModel;
class IRemoteContext;

/// An object, and the library that holds its code.
template <class T>
struct SoPtr {
    SoPtr() = default;
    SoPtr(std::shared_ptr<T> pointer) : object(std::move(pointer)) {}
    SoPtr(const SoPtr&) = default;
    SoPtr& operator=(const SoPtr&) = default;
    ~SoPtr() { object.reset(); }  // Before the library goes.

    std::shared_ptr<T> object;
    std::shared_ptr<void> library;
};

Tensor make_tensor(const SoPtr<ITensor>& implementation);
SoPtr<ITensor> get_tensor_impl(const Tensor& tensor);

/// Members that only libopenvino touches: the most that any release has, and room to grow into.
template <std::size_t Size>
struct alignas(8) OpaqueMembers {
    static constexpr std::size_t kSpare = 256;
    std::array<std::byte, Size + kSpare> bytes;
};

namespace threading {
class ITaskExecutor;
}  // namespace threading

class IVariableState : public std::enable_shared_from_this<IVariableState> {
public:
    explicit IVariableState(const std::string& name);
    virtual const std::string& get_name() const;
    virtual void reset();
    virtual void set_state(const SoPtr<ITensor>& state);
    virtual SoPtr<ITensor> get_state() const;
    virtual ~IVariableState();

private:
    OpaqueMembers<64> members_;
};

class IInferRequest {
public:
    virtual ~IInferRequest();
    virtual void infer() = 0;
    virtual std::vector<ProfilingInfo> get_profiling_info() const = 0;
    virtual SoPtr<ITensor> get_tensor(const Output<const Node>& port) const = 0;
    virtual void set_tensor(const Output<const Node>& port, const SoPtr<ITensor>& tensor) = 0;
    virtual std::vector<SoPtr<ITensor>> get_tensors(const Output<const Node>& port) const = 0;
    virtual void set_tensors(const Output<const Node>& port, const std::vector<SoPtr<ITensor>>& tensors) = 0;
    virtual std::vector<SoPtr<IVariableState>> query_state() const = 0;
    virtual const std::shared_ptr<const ICompiledModel>& get_compiled_model() const = 0;
    virtual const std::vector<Output<const Node>>& get_inputs() const = 0;
    virtual const std::vector<Output<const Node>>& get_outputs() const = 0;
    virtual void check_tensors() const = 0;
};

/// libopenvino's own implementation pays for a promise and two thread changes per inference, so we replace all of it.
class IAsyncInferRequest : public IInferRequest {
public:
    IAsyncInferRequest(const std::shared_ptr<IInferRequest>& request,
                       const std::shared_ptr<threading::ITaskExecutor>& tasks,
                       const std::shared_ptr<threading::ITaskExecutor>& callbacks);
    ~IAsyncInferRequest() override;
    virtual void start_async() = 0;
    virtual void wait() = 0;
    virtual bool wait_for(const std::chrono::milliseconds& timeout) = 0;
    virtual void cancel() = 0;
    virtual void set_callback(std::function<void(std::exception_ptr)> callback) = 0;

protected:
    virtual void infer_thread_unsafe();
    virtual void start_async_thread_unsafe();

private:
    OpaqueMembers<248> members_;
};

class IPlugin : public std::enable_shared_from_this<IPlugin> {
public:
    using Compiled = std::shared_ptr<ICompiledModel>;
    using RemoteContext = SoPtr<IRemoteContext>;

    virtual Compiled compile_model(const std::shared_ptr<const Model>& model, const AnyMap& properties) const = 0;
#if OPENNPU_SINCE(2026, 1)
    virtual Compiled compile_model(const std::filesystem::path& file, const AnyMap& properties) const;
#else
    virtual Compiled compile_model(const std::string& file, const AnyMap& properties) const;
#endif
    virtual Compiled compile_model(const std::shared_ptr<const Model>& model, const AnyMap& properties,
                                   const RemoteContext& context) const = 0;
    virtual void set_property(const AnyMap& properties) = 0;
    virtual Any get_property(const std::string& key, const AnyMap& arguments) const = 0;
    virtual RemoteContext create_context(const AnyMap& properties) const = 0;
    virtual RemoteContext get_default_context(const AnyMap& properties) const = 0;
    virtual Compiled import_model(std::istream& blob, const AnyMap& properties) const = 0;
    virtual Compiled import_model(std::istream& blob, const RemoteContext& context, const AnyMap& properties) const = 0;
    virtual Compiled import_model(const Tensor& blob, const AnyMap& properties) const = 0;
    virtual Compiled import_model(const Tensor& blob, const RemoteContext& context, const AnyMap& properties) const = 0;
    virtual SupportedOpsMap query_model(const std::shared_ptr<const Model>& model, const AnyMap& properties) const = 0;
    virtual ~IPlugin() = default;
#if OPENNPU_SINCE(2026, 1)
    virtual bool is_property_supported(const std::string& key, const AnyMap& arguments) const;
#endif

    /// Keeps the two pointers in `version`.
    void set_version(const Version& version);
    const std::string& get_device_name() const;

protected:
    IPlugin();

private:
    // libopenvino constructs these but exports no destructor, so they need their real types.
    std::string device_name_;
    std::weak_ptr<void> core_;
    std::shared_ptr<void> executor_manager_;
    Version version_;
    OpaqueMembers<0> spare_;
};

class ICompiledModel : public std::enable_shared_from_this<ICompiledModel> {
public:
    ICompiledModel(const std::shared_ptr<const Model>& model, const std::shared_ptr<const IPlugin>& plugin,
                   const std::shared_ptr<threading::ITaskExecutor>& tasks,
                   const std::shared_ptr<threading::ITaskExecutor>& callbacks);
    virtual const std::vector<Output<const Node>>& outputs() const;
    virtual const std::vector<Output<const Node>>& inputs() const;
    virtual std::shared_ptr<IAsyncInferRequest> create_infer_request() const = 0;
    virtual void export_model(std::ostream& stream) const = 0;
    virtual std::shared_ptr<const Model> get_runtime_model() const = 0;
    virtual void set_property(const AnyMap& properties) = 0;
    virtual Any get_property(const std::string& key) const = 0;
    virtual void release_memory();
    virtual ~ICompiledModel();

protected:
    /// Called only by libopenvino's `create_infer_request`, which we replace.
    virtual std::shared_ptr<IInferRequest> create_sync_infer_request() const { return nullptr; }

private:
    OpaqueMembers<144> members_;
};

static_assert(sizeof(SoPtr<ITensor>) == 32 && sizeof(IInferRequest) == 8);
static_assert(sizeof(IPlugin) == 72 + sizeof(std::string) + OpaqueMembers<0>::kSpare);
static_assert(sizeof(ICompiledModel) == 168 + OpaqueMembers<0>::kSpare);
static_assert(sizeof(IAsyncInferRequest) == 256 + OpaqueMembers<0>::kSpare);
static_assert(sizeof(IVariableState) == 88 + OpaqueMembers<0>::kSpare);

}  // namespace ov
#pragma GCC visibility pop
// NOLINTEND

namespace opennpu {

struct Vtable {
    const char* symbol;
    std::size_t slots;
};

/// What the declarations above assume of libopenvino.
inline constexpr std::array<Vtable, 6> kVtables{{
    {"_ZTVN2ov7IPluginE", OPENNPU_SINCE(2026, 1) ? 15 : 14},
    {"_ZTVN2ov14ICompiledModelE", 11},
    {"_ZTVN2ov13IInferRequestE", 13},
    {"_ZTVN2ov14IVariableStateE", 6},
    {"_ZTVN2ov18IAsyncInferRequestE", 20},
    {"_ZTVN2ov4NodeE", OPENNPU_SINCE(2026, 5) ? 25 : 23},  // Declared in the public headers, and we derive from it.
}};

}  // namespace opennpu
