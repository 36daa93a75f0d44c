// Measures libopenvino against our declarations of it. Run this first when moving to another OpenVINO release.
#include <dlfcn.h>
#include <elf.h>

#include <list>

#include "family/abi/openvino_plugin.hpp"
#include "family/model/openvino_library.hpp"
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

TEST(Abi, TheGuardMeasuresVtablesAsTheDynamicLoaderDoes) {
    const SharedLibrary library(openvino_library());
    for (const Vtable& vtable : kVtables) {
        Dl_info info{};
        void* symbol = nullptr;
        ASSERT_NE(dladdr1(library.find<void>(vtable.symbol), &info, &symbol, RTLD_DL_SYMENT), 0);
        EXPECT_EQ(library.size_of(vtable.symbol), static_cast<const Elf64_Sym*>(symbol)->st_size);
    }
    EXPECT_EQ(library.size_of("no_such_symbol"), 0U);
}

TEST(Abi, TheSlotsThatNothingElseCallsAreTheRightOnes) {
    ov::Core core = virtual_core();
    EXPECT_EQ(core.get_default_context("NPU").get_device_name(), "NPU");
    EXPECT_THAT(refusal_of([&] { core.create_context("NPU", {{"COLOUR", 1}}); }), HasSubstr("COLOUR"));
    EXPECT_STREQ(core.get_versions("NPU")["NPU"].description, "OpenNPU");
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
