// The classes through which ov::Core drives a device plugin. No OpenVINO package ships their headers, which are in
// src/inference/dev_api/openvino/runtime of its sources: iplugin.hpp, icompiled_model.hpp and their neighbours.
//
// Names form the symbols that libopenvino exports, and the order of virtual functions forms the vtables, so neither
// may change. OpenVINO does not promise this interface: openvino/plugin_abi/load_guard.cpp refuses any family but the
// one we were built for, and tests/cpp/openvino/abi_test.cpp measures the real objects.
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

#include "openvino/plugin_abi/release.hpp"

// NOLINTBEGIN: the shapes of these classes are OpenVINO's.
#pragma GCC visibility push(default)
namespace ov {

class ICompiledModel;
class ICore;

/// An object, and the library that holds its code.
template <class T>
struct SoPtr {
    SoPtr() = default;
    SoPtr(std::shared_ptr<T> pointer) : object(std::move(pointer)) {}
    SoPtr(const SoPtr&) = default;
    SoPtr& operator=(const SoPtr&) = default;
    ~SoPtr() { object.reset(); }  // Its destructor is in the library, so the object goes first.

    std::shared_ptr<T> object;
    std::shared_ptr<void> library;
};

Tensor make_tensor(const SoPtr<ITensor>& implementation);
SoPtr<ITensor> get_tensor_impl(const Tensor& tensor);

/// Space for the members that only libopenvino touches. `Size` is the most that any release needs, and `kSpare` guards
/// against a patch release that adds some.
template <std::size_t Size>
struct alignas(8) OpaqueMembers {
    static constexpr std::size_t kSpare = 256;
    std::array<std::byte, Size + kSpare> bytes;
};

class ITensor : public std::enable_shared_from_this<ITensor> {
public:
    virtual void set_shape(Shape shape) = 0;
    virtual const element::Type& get_element_type() const = 0;
    virtual const Shape& get_shape() const = 0;
    virtual std::size_t get_size() const;
    virtual std::size_t get_byte_size() const;
    virtual const Strides& get_strides() const = 0;
    virtual void* data() = 0;
    virtual const void* data() const = 0;
#if OPENNPU_SINCE(2026, 0)
    virtual void* data_rw() = 0;
#endif
    virtual void* data(const element::Type& type) = 0;
    virtual const void* data(const element::Type& type) const = 0;
#if OPENNPU_SINCE(2026, 0)
    virtual void* data_rw(const element::Type& type) = 0;
#endif
    virtual void copy_to(const std::shared_ptr<ITensor>& destination) const = 0;

protected:
    virtual ~ITensor();
};

class IRemoteTensor : public ITensor {
public:
    using ITensor::copy_to;

    ~IRemoteTensor() override;
    virtual const AnyMap& get_properties() const = 0;
    virtual const std::string& get_device_name() const = 0;
    virtual void copy_from(const std::shared_ptr<const ITensor>& source) = 0;
    /// For a region, which starts that many bytes into each tensor. An empty shape means everything.
    virtual void copy_to(const std::shared_ptr<ITensor>& destination, std::size_t from, std::size_t to,
                         const Shape& region) const = 0;
    virtual void copy_from(const std::shared_ptr<const ITensor>& source, std::size_t from, std::size_t to,
                           const Shape& region) = 0;
};

class IRemoteContext : public std::enable_shared_from_this<IRemoteContext> {
public:
    virtual ~IRemoteContext() = default;
    virtual const std::string& get_device_name() const = 0;
    virtual const AnyMap& get_property() const = 0;
    virtual SoPtr<IRemoteTensor> create_tensor(const element::Type& type, const Shape& shape,
                                               const AnyMap& properties) = 0;
    virtual SoPtr<ITensor> create_host_tensor(element::Type type, const Shape& shape);
};

namespace threading {
class ExecutorManager;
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
    using ContextPointer = SoPtr<IRemoteContext>;

    virtual Compiled compile_model(const std::shared_ptr<const Model>& model, const AnyMap& properties) const = 0;
#if OPENNPU_SINCE(2026, 1)
    virtual Compiled compile_model(const std::filesystem::path& file, const AnyMap& properties) const;
#else
    virtual Compiled compile_model(const std::string& file, const AnyMap& properties) const;
#endif
    virtual Compiled compile_model(const std::shared_ptr<const Model>& model, const AnyMap& properties,
                                   const ContextPointer& context) const = 0;
    virtual void set_property(const AnyMap& properties) = 0;
    virtual Any get_property(const std::string& key, const AnyMap& arguments) const = 0;
    virtual ContextPointer create_context(const AnyMap& properties) const = 0;
    virtual ContextPointer get_default_context(const AnyMap& properties) const = 0;
    virtual Compiled import_model(std::istream& blob, const AnyMap& properties) const = 0;
    virtual Compiled import_model(std::istream& blob, const ContextPointer& context,
                                  const AnyMap& properties) const = 0;
    virtual Compiled import_model(const Tensor& blob, const AnyMap& properties) const = 0;
    virtual Compiled import_model(const Tensor& blob, const ContextPointer& context,
                                  const AnyMap& properties) const = 0;
    virtual SupportedOpsMap query_model(const std::shared_ptr<const Model>& model, const AnyMap& properties) const = 0;
    virtual ~IPlugin() = default;
#if OPENNPU_SINCE(2026, 1)
    virtual bool is_property_supported(const std::string& key, const AnyMap& arguments) const;
#endif

    /// Keeps the two pointers in `version`.
    void set_version(const Version& version);
    void set_device_name(const std::string& name);
    const std::string& get_device_name() const;
    void set_core(const std::weak_ptr<ICore>& core);
    std::shared_ptr<ICore> get_core() const;
    const std::shared_ptr<threading::ExecutorManager>& get_executor_manager() const;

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

    const std::shared_ptr<const IPlugin>& get_plugin() const;

protected:
    /// Called only by libopenvino's `create_infer_request`, which we replace.
    virtual std::shared_ptr<IInferRequest> create_sync_infer_request() const { return nullptr; }

private:
    OpaqueMembers<144> members_;
};

static_assert(sizeof(SoPtr<ITensor>) == 32 && sizeof(IInferRequest) == 8);
static_assert(sizeof(IRemoteTensor) == 24 && sizeof(IRemoteContext) == 24);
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
inline constexpr std::array<Vtable, 9> kVtables{{
    {"_ZTVN2ov7IPluginE", OPENNPU_SINCE(2026, 1) ? 15 : 14},
    {"_ZTVN2ov14ICompiledModelE", 11},
    {"_ZTVN2ov13IInferRequestE", 13},
    {"_ZTVN2ov14IVariableStateE", 6},
    {"_ZTVN2ov18IAsyncInferRequestE", 20},
    {"_ZTVN2ov7ITensorE", OPENNPU_SINCE(2026, 0) ? 15 : 13},
    {"_ZTVN2ov13IRemoteTensorE", OPENNPU_SINCE(2026, 0) ? 20 : 18},
    {"_ZTVN2ov14IRemoteContextE", 6},
    {"_ZTVN2ov4NodeE", OPENNPU_SINCE(2026, 5) ? 25 : 23},  // Declared in the public headers, and we derive from it.
}};

}  // namespace opennpu
