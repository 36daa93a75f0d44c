// Measures libopenvino against our declarations of it. Run this first when moving to another OpenVINO release.
#include <dlfcn.h>
#include <elf.h>

#include <bit>
#include <list>

#include "openvino/plugin_abi/executor_manager.hpp"
#include "openvino/plugin_abi/openvino_library.hpp"
#include "openvino/plugin_abi/openvino_plugin.hpp"
#include "support.hpp"

namespace opennpu::testing {
namespace {

/// How far one of libopenvino's constructors writes. The object is never destroyed, and so never used.
template <class... Arguments>
std::size_t bytes_constructed(const char* constructor, const Arguments&... arguments) {
    constexpr std::uint8_t kPattern = 0xa5;
    static auto* const objects = new std::list<std::array<std::uint64_t, 256>>;  // Keeps what they allocate reachable.
    auto* const start = reinterpret_cast<std::uint8_t*>(objects->emplace_back().data());
    std::size_t size = sizeof(objects->back());
    std::fill_n(start, size, kPattern);
    reinterpret_cast<void (*)(void*, const Arguments&...)>(dlsym(RTLD_DEFAULT, constructor))(start, arguments...);
    while (start[size - 1] == kPattern) {
        --size;
    }
    return size;
}

TEST(Abi, BaseClassesFitTheRoomThatWeLeaveThem) {
    constexpr std::size_t kSpare = ov::OpaqueMembers<0>::kSpare;
    const std::shared_ptr<void> none;
    const std::shared_ptr<void> plugin = std::make_shared<int>();
    EXPECT_LE(bytes_constructed("_ZN2ov7IPluginC2Ev"), sizeof(ov::IPlugin) - kSpare);
    EXPECT_LE(bytes_constructed("_ZN2ov14IVariableStateC2ERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",
                                std::string("state")),
              sizeof(ov::IVariableState) - kSpare);
    EXPECT_LE(
        bytes_constructed(
            "_ZN2ov18IAsyncInferRequestC2ERKSt10shared_ptrINS_13IInferRequestEERKS1_INS_9threading13ITaskExecutorEESA_",
            none, none, none),
        sizeof(ov::IAsyncInferRequest) - kSpare);
    EXPECT_LE(bytes_constructed("_ZN2ov14ICompiledModelC2ERKSt10shared_ptrIKNS_5ModelEERKS1_IKNS_7IPluginEERKS1_INS_"
                                "9threading13ITaskExecutorEESG_",
                                none, plugin, none, none),
              sizeof(ov::ICompiledModel) - kSpare);
}

TEST(Abi, TheExecutorManagersFunctionsAreInTheirSlots) {
    const auto manager = ov::threading::executor_manager();
    const std::size_t named = manager->get_executors_number();
    EXPECT_EQ(manager->get_executor("ours"), manager->get_executor("ours"));
    EXPECT_EQ(manager->get_executors_number(), named + 1);
    manager->clear("ours");
    EXPECT_EQ(manager->get_executors_number(), named);
    manager->set_property({ov::force_tbb_terminate(false)});
    EXPECT_FALSE(manager->get_property(ov::force_tbb_terminate.name()).as<bool>());
    bool has_run = false;
    manager->execute_task_by_streams_executor(ov::hint::SchedulingCoreType::ANY_CORE, [&] { has_run = true; });
    EXPECT_TRUE(has_run);
}

/// The name of what libopenvino has in the slot that our declaration gives that function.
template <class Function>
std::string in_slot_of(const char* vtable, Function function) {
    const auto offset = std::bit_cast<std::array<std::size_t, 2>>(function)[0] - 1;  // By the Itanium C++ ABI.
    Dl_info found{};
    dladdr(static_cast<void* const*>(dlsym(RTLD_DEFAULT, vtable))[2 + offset / sizeof(void*)], &found);
    return found.dli_sname != nullptr ? found.dli_sname : "";
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are names.
#define EXPECT_SLOT(Class, function)                                                                        \
    EXPECT_THAT(in_slot_of((std::string("_ZTV") + typeid(ov::Class).name()).c_str(), &ov::Class::function), \
                HasSubstr(std::to_string(sizeof(#function) - 1) + #function))

TEST(Abi, FunctionsThatOpenVinoDefinesAreInTheirSlots) {
    EXPECT_SLOT(IAsyncInferRequest, infer);
    EXPECT_SLOT(IAsyncInferRequest, get_profiling_info);
    EXPECT_SLOT(IAsyncInferRequest, get_tensor);
    EXPECT_SLOT(IAsyncInferRequest, set_tensor);
    EXPECT_SLOT(IAsyncInferRequest, get_tensors);
    EXPECT_SLOT(IAsyncInferRequest, set_tensors);
    EXPECT_SLOT(IAsyncInferRequest, query_state);
    EXPECT_SLOT(IAsyncInferRequest, get_compiled_model);
    EXPECT_SLOT(IAsyncInferRequest, get_inputs);
    EXPECT_SLOT(IAsyncInferRequest, get_outputs);
    EXPECT_SLOT(IAsyncInferRequest, check_tensors);
    EXPECT_SLOT(IAsyncInferRequest, start_async);
    EXPECT_SLOT(IAsyncInferRequest, wait);
    EXPECT_SLOT(IAsyncInferRequest, wait_for);
    EXPECT_SLOT(IAsyncInferRequest, cancel);
    EXPECT_SLOT(IAsyncInferRequest, set_callback);
    EXPECT_SLOT(IVariableState, get_name);
    EXPECT_SLOT(IVariableState, reset);
    EXPECT_SLOT(IVariableState, set_state);
    EXPECT_SLOT(IVariableState, get_state);
    EXPECT_SLOT(ICompiledModel, inputs);
    EXPECT_SLOT(ICompiledModel, outputs);
    EXPECT_SLOT(ICompiledModel, create_infer_request);
    EXPECT_SLOT(ITensor, get_size);
    EXPECT_SLOT(ITensor, get_byte_size);
    EXPECT_SLOT(IRemoteContext, create_host_tensor);
}

// The others are pure there. Each is called below, with an effect that no other slot has.
TEST(Abi, EachSlotOfAPluginAndOfItsModelsHasItsOwnEffect) {
    const DriverTrace trace;
    ov::Core core = trace.core();
    EXPECT_STREQ(core.get_versions("NPU")["NPU"].description, "OpenNPU");
    core.set_property("NPU", {{"NPU_TILES", 3}});
    EXPECT_EQ(core.get_property("NPU", "NPU_TILES").as<std::int64_t>(), 3);
    EXPECT_EQ(core.get_default_context("NPU").get_device_name(), "NPU");
    EXPECT_THAT(refusal_of([&] { core.create_context("NPU", {{"COLOUR", 1}}); }), HasSubstr("COLOUR"));
    EXPECT_EQ(core.query_model(add_one({4}), "NPU").count("sum"), 1U);

    const ov::RemoteContext context = core.get_default_context("NPU");
    const ov::AnyMap low{{"MODEL_PRIORITY", "LOW"}};
    std::string blob = exported(core.compile_model(add_one({4}), "NPU"));
    const ov::Tensor tensor(ov::element::u8, {blob.size()}, blob.data());
    std::istringstream stream(blob);
    for (ov::CompiledModel model :
         {core.compile_model(add_one({4}), "NPU", low), core.compile_model(add_one({4}), context, low),
          imported(core, blob, low), core.import_model(stream, context, low), core.import_model(tensor, "NPU", low),
          core.import_model(tensor, context, low)}) {
        EXPECT_EQ(model.get_property(ov::hint::model_priority), ov::hint::Priority::LOW);
        model.set_property({{"MODEL_PRIORITY", "HIGH"}});
        EXPECT_EQ(model.get_property(ov::hint::model_priority), ov::hint::Priority::HIGH);
        EXPECT_EQ(model.get_runtime_model()->get_friendly_name(), "add_one");
        const std::size_t evictions = trace.count("evict");
        model.release_memory();
        EXPECT_EQ(trace.count("evict"), evictions + 1);
    }
}

TEST(Abi, EachSlotOfAContextAndOfATensorHasItsOwnEffect) {
    ov::RemoteContext context = virtual_core().get_default_context("NPU");
    EXPECT_EQ(context.get_params().count("L0_CONTEXT"), 1U);
    ov::RemoteTensor remote = context.create_tensor(ov::element::f32, {2, 3});
    remote.set_shape({1, 2});
    EXPECT_EQ(remote.get_element_type(), ov::element::f32);
    EXPECT_EQ(remote.get_shape(), (ov::Shape{1, 2}));
    EXPECT_EQ(remote.get_strides(), (ov::Strides{8, 4}));
    EXPECT_EQ(remote.get_device_name(), "NPU");
    EXPECT_EQ(remote.get_params().count("MEM_HANDLE"), 1U);
    ov::Tensor host = context.create_host_tensor(ov::element::f32, {1, 2});
    fill(host, 7);
    remote.copy_from(host);
    fill(host, 0);
    remote.copy_to(host);
    EXPECT_TRUE(holds_only(host, 7));
    EXPECT_THAT(refusal_of([&] { ov::Tensor(remote).data(ov::element::i64); }), HasSubstr("i64"));
}

TEST(Abi, OnlyTheOpenVinoThatWeLinkMayCreateThePlugin) {
    void* library = dlopen((our_plugins_xml().parent_path() / "libopennpu_plugin.so").c_str(), RTLD_NOW);
    const auto create =
        reinterpret_cast<void (*)(std::shared_ptr<ov::IPlugin>&)>(dlsym(library, "create_plugin_engine"));
    std::shared_ptr<ov::IPlugin> plugin;
    EXPECT_THAT(refusal_of([&] { create(plugin); }),
                AllOf(HasSubstr("was built for OpenVINO"), HasSubstr("the program uses")));
    EXPECT_EQ(plugin, nullptr);
}

}  // namespace
}  // namespace opennpu::testing
