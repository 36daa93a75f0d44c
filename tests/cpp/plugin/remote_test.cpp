// Remote contexts and tensors, through OpenVINO's public classes.
#include <sys/mman.h>

#include <list>
#include <numeric>
#include <openvino/runtime/intel_npu/level_zero/level_zero.hpp>

#include "os/page_buffer.hpp"
#include "support.hpp"

namespace opennpu::testing {
namespace {

using ov::intel_npu::MemType;
using ov::intel_npu::TensorType;
using ov::intel_npu::level_zero::ZeroBufferTensor;
using ov::intel_npu::level_zero::ZeroContext;

constexpr auto kF32 = ov::element::f32;

float* numbers_of(const ov::Tensor& tensor) {
    return static_cast<float*>(tensor.is<ov::RemoteTensor>() ? ZeroBufferTensor(tensor.as<ZeroBufferTensor>()).get()
                                                             : const_cast<void*>(tensor.data()));
}

class Remote : public ::testing::Test {
protected:
    ~Remote() override { std::for_each(descriptors_.begin(), descriptors_.end(), close); }

    std::size_t traced(const std::string& text) const { return trace.count(text); }

    bool reached_the_device(const void* address) const {
        return traced(std::to_string(reinterpret_cast<std::uintptr_t>(address))) > 0;
    }

    int dma_buf(std::size_t size) {
        descriptors_.push_back(memfd_create("buffer", MFD_CLOEXEC));
        EXPECT_EQ(ftruncate(descriptors_.back(), static_cast<off_t>(size)), 0);
        return descriptors_.back();
    }

    ov::RemoteTensor over(void* address, const ov::Shape& size) {
        return context.create_tensor(kF32, size, {{"MEM_TYPE", MemType::CPU_VA}, {"MEM_HANDLE", address}});
    }

    /// The numbers from 0 up, in two pages.
    std::filesystem::path counting_file() const {
        std::vector<float> values(2048);
        std::iota(values.begin(), values.end(), 0.F);
        return folder.write("values", {reinterpret_cast<const char*>(values.data()), 2 * kPageSize});
    }

    ov::Tensor make(const std::string& kind) {
        if (kind == "host") {
            return context.create_host_tensor(kF32, shape);
        }
        if (kind == "internal") {
            return context.create_l0_host_tensor(kF32, shape);
        }
        if (kind == "address") {
            return over(pages_.emplace_back(kPageSize).bytes().data(), shape);
        }
        if (kind == "dma_buf") {
            return context.create_tensor(kF32, shape, dma_buf(kPageSize));
        }
        return ov::RemoteTensor(context.create_tensor(kF32, {3, 512}), {1, 0}, {3, 512});
    }

    void run(const ov::Tensor& input, const ov::Tensor& output) {
        request.set_input_tensor(input);
        request.set_output_tensor(output);
        request.infer();
    }

private:
    std::list<PageBuffer> pages_;
    std::vector<int> descriptors_;

protected:
    const ov::Shape shape{2, 512};
    const TemporaryFolder folder;
    const DriverTrace trace{};
    ov::Core core = trace.core();
    ZeroContext context = core.get_default_context("NPU").as<ZeroContext>();
    ov::InferRequest request = core.compile_model(add_one(shape), context).create_infer_request();
};

TEST_F(Remote, EachKindIsAnInputAndAnOutputInPlace) {
    for (const std::string kind : {"host", "internal", "address", "dma_buf", "region"}) {
        SCOPED_TRACE(kind);
        const ov::Tensor input = make(kind);
        const ov::Tensor output = make(kind);
        const std::size_t first = kind == "region" ? 512 : 0;
        for (const float value : {3.F, 8.F}) {
            std::fill_n(numbers_of(input) + first, 1024, value);
            run(input, output);
            EXPECT_TRUE(holds_only({kF32, shape, numbers_of(output) + first}, value + 1));
        }
        EXPECT_TRUE(reached_the_device(numbers_of(input) + first));
        EXPECT_TRUE(reached_the_device(numbers_of(output) + first));
        EXPECT_EQ(request.get_output_tensor().is<ov::RemoteTensor>(), kind != "host");
    }
}

TEST_F(Remote, AFileIsAnInputAndNeverAnOutput) {
    const ov::Tensor output = make("host");  // An ordinary one is imported too, if it happens to start on a page.
    for (const std::size_t first : {0, 3, 1024}) {
        const ov::Tensor file =
            context.create_tensor(kF32, shape, ov::intel_npu::FileDescriptor(counting_file(), first * sizeof(float)));
        run(file, output);
        EXPECT_EQ(output.data<float>()[1023], static_cast<float>(first + 1024));
        EXPECT_TRUE(reached_the_device(numbers_of(file)));
        EXPECT_THAT(refusal_of([&] { request.set_output_tensor(file); }), HasSubstr("read-only"));
        EXPECT_THAT(refusal_of([&] { output.copy_to(file); }), HasSubstr("read-only"));
        request.set_input_tensor(make("host"));
    }
    EXPECT_EQ(traced("import_memory"), 2U);
}

TEST_F(Remote, APlainViewIntoAnImportIsUsedInPlace) {
    const ov::Tensor file = context.create_tensor(kF32, {2048}, ov::intel_npu::FileDescriptor(counting_file()));
    const ov::Tensor view(kF32, shape, numbers_of(file) + 16);
    const ov::Tensor output(kF32, shape);
    run(view, output);
    EXPECT_EQ(output.data<float>()[0], 17);
    EXPECT_TRUE(reached_the_device(view.data()));
    EXPECT_THAT(refusal_of([&] { run(make("host"), view); }), HasSubstr("read-only"));
}

TEST_F(Remote, ReadOnlyPagesOfTheCallerAreUsedInPlace) {
    void* const zeros = mmap(nullptr, kPageSize, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const ov::Tensor output(kF32, shape);
    run({kF32, shape, zeros}, output);
    EXPECT_TRUE(holds_only(output, 1));
    EXPECT_TRUE(reached_the_device(zeros));
    request = {};
    munmap(zeros, kPageSize);
}

TEST_F(Remote, AStridedRegionIsCopiedBothWays) {
    const ov::RemoteTensor whole = context.create_tensor(kF32, {2, 1024});
    std::iota(numbers_of(whole), numbers_of(whole) + 2048, 0.F);
    run(ov::RemoteTensor(whole, {0, 0}, {2, 512}), ov::RemoteTensor(whole, {0, 512}, {2, 1024}));
    EXPECT_EQ(numbers_of(whole)[512], 1);
    EXPECT_EQ(numbers_of(whole)[1024], 1024);
    EXPECT_EQ(numbers_of(whole)[2047], 1536);
    const ov::RemoteTensor nested(ov::RemoteTensor(whole, {0, 1}, {2, 1024}), {0, 1}, {2, 513});
    EXPECT_THAT(refusal_of([&] { request.set_input_tensor(nested); }), HasSubstr("region of a region"));
}

TEST_F(Remote, TensorsAndRegionsAreCopied) {
    std::vector<float> values{0, 1, 2, 3, 4, 5};
    ov::RemoteTensor first = context.create_tensor(kF32, {0});
    ov::RemoteTensor second = context.create_tensor(kF32, {2, 3});
    first.copy_from(ov::Tensor(kF32, {2, 3}, values.data()));
    ov::RemoteTensor corner(second, {0, 0}, {2, 2});
    ov::RemoteTensor(first, {0, 1}, {2, 3}).copy_to(corner);
    ov::Tensor back(kF32, {1});
    second.copy_to(back);
    EXPECT_THAT(std::vector(back.data<float>(), back.data<float>() + 6), ::testing::ElementsAre(1, 2, 0, 4, 5, 0));
    EXPECT_THROW(corner.copy_from(ov::RemoteTensor(first, {0, 0}, {1, 2})), ov::Exception);
    EXPECT_THROW(corner.copy_from(ov::Tensor(kF32, {1, 2})), ov::Exception);
    ov::Tensor other(ov::element::i32, {2, 3});
    EXPECT_THAT(refusal_of([&] { second.copy_to(other); }), HasSubstr("f32 and i32"));
}

TEST_F(Remote, OnlyDriverMemoryGrowsAndARefusalKeepsTheShape) {
    for (ov::Tensor tensor : {context.create_host_tensor(kF32, {0}), ov::Tensor(context.create_tensor(kF32, {0}))}) {
        tensor.set_shape({1 << 20});
        numbers_of(tensor)[(1 << 20) - 1] = 1;
        EXPECT_EQ(numbers_of(tensor), tensor.data<float>());
    }
    for (const char* kind : {"internal", "address", "dma_buf"}) {
        ov::Tensor tensor = make(kind);
        EXPECT_THROW(tensor.set_shape({1UL << 50U}), ov::Exception);
        EXPECT_EQ(tensor.get_shape(), shape);
        tensor.set_shape({4, 4});
        EXPECT_EQ(tensor.get_strides(), (ov::Strides{16, 4}));
    }
}

TEST_F(Remote, ImportsAreSharedAndOutliveTheirFirstTensor) {
    const int buffer = dma_buf(2 * kPageSize);
    ov::Tensor first = context.create_tensor(kF32, {1}, buffer);
    const ov::Tensor second = context.create_tensor(kF32, {2048}, buffer);
    EXPECT_EQ(traced("import_dma_buf"), 1U);
    const ov::Tensor inside = over(numbers_of(first) + 3, shape);
    first = {};
    run(make("host"), inside);
    float stored = 0;
    EXPECT_EQ(pread(buffer, &stored, sizeof(stored), 1026 * sizeof(float)), 4);
    EXPECT_EQ(stored, 1);
}

TEST_F(Remote, ADmaBufMayBeWrappedAgainAfterItsTensorHasGone) {
    const int frame = dma_buf(kPageSize);
    std::array requests{request, request.get_compiled_model().create_infer_request()};
    for (std::size_t turn = 0; turn < 6; ++turn) {
        const auto value = static_cast<float>(turn);
        ASSERT_EQ(pwrite(frame, &value, sizeof(value), 0), 4);
        // The other request still has the last wrapping of this buffer in its command list.
        ov::InferRequest& current = requests.at(turn / 2 % 2);
        ov::InferRequest& other = requests.at(1 - turn / 2 % 2);
        current.set_input_tensor(context.create_tensor(kF32, shape, frame));
        other.infer();
        current.infer();
        EXPECT_EQ(current.get_output_tensor().data<float>()[0], value + 1);
        current.set_input_tensor(make("host"));
    }
}

TEST_F(Remote, ImportsMayOverlap) {
    const PageBuffer pages(2 * kPageSize);
    const ov::Tensor first = over(pages.bytes().data(), shape);
    const ov::RemoteTensor both = over(pages.bytes().data(), {4, 512});
    fill(first, 2);
    run(first, ov::RemoteTensor(both, {2, 0}, {4, 512}));
    EXPECT_EQ(numbers_of(both)[2047], 3);
    request = {};
}

TEST_F(Remote, BadSizesAlignmentsAndHandlesAreRefused) {
    const PageBuffer page(2 * kPageSize);
    void* const gone = mmap(nullptr, kPageSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const auto file = [&](const std::filesystem::path& path, std::size_t offset, TensorType use = TensorType::INPUT) {
        context.create_tensor(kF32, shape, ov::intel_npu::FileDescriptor(path, offset), use);
    };
    const std::vector<std::pair<std::function<void()>, const char*>> cases{
        {[&] { over(page.bytes().data() + 64, shape); }, "multiples of 4096"},
        {[&] { over(page.bytes().data(), {5}); }, "multiples of 4096"},
        {[&] { over(nullptr, shape); }, "multiples of 4096"},
        {[&] { over(gone, shape); }, "INVALID_ARGUMENT"},
        {[&] { context.create_tensor(kF32, shape, -1); }, "file descriptor"},
        {[&] { context.create_tensor(kF32, shape, 987654); }, "Bad file descriptor"},
        {[&] { context.create_tensor(kF32, shape, dma_buf(0)); }, "INVALID_ARGUMENT"},
        {[&] { context.create_tensor(kF32, {1025}, dma_buf(kPageSize)); }, "the tensor needs 4100"},
        {[&] { file(counting_file(), 2 * kPageSize); }, "too short"},
        {[&] { file(counting_file(), ~0UL); }, "too short"},
        {[&] { file(counting_file(), 0, TensorType::OUTPUT); }, "cannot be an output"},
        {[&] { file(folder.path() / "absent", 0); }, "absent"},
        {[&] {
             context.create_tensor(kF32, {1UL << 40U, 1UL << 40U});
         },
         "that much memory"},
        {[&] { context.create_host_tensor(kF32, {1UL << 50U}); }, "OUT_OF_DEVICE_MEMORY"},
        {[&] { context.create_host_tensor(ov::element::string, {1}); }, "string"},
        {[&] {
             context.create_tensor(kF32, shape, ov::AnyMap{{"MEM_HANDLE", gone}});
         },
         "no MEM_TYPE"},
        {[&] {
             context.create_tensor(kF32, shape, ov::AnyMap{{"MEM_TYPE", MemType::CPU_VA}});
         },
         "no MEM_HANDLE"},
        {[&] {
             context.create_tensor(kF32, shape, ov::AnyMap{{"MEM_TYPE", "TAPE"}});
         },
         "MEM_TYPE was refused"},
        {[&] { request.set_input_tensor(context.create_tensor(kF32, {3})); }, "its shape is [3]"}};
    for (const auto& [action, why] : cases) {
        EXPECT_THAT(refusal_of(action), HasSubstr(why));
    }
    munmap(gone, kPageSize);
    EXPECT_TRUE(adds_one(request, 2));
}

TEST_F(Remote, ContextsShareTheDriversAndOutliveTheirCore) {
    ov::RemoteContext created = core.create_context("NPU", {{"TENSOR_TYPE", TensorType::INPUT}});
    EXPECT_EQ(ZeroContext(created.as<ZeroContext>()).get(), context.get());
    EXPECT_EQ(ZeroContext(request.get_compiled_model().get_context().as<ZeroContext>()).get(), context.get());
    EXPECT_THAT(refusal_of([&] {
                    core.create_context("NPU", {{"L0_CONTEXT", static_cast<void*>(this)}});
                }),
                HasSubstr("not the plugin's own"));
    std::istringstream blob(exported(request.get_compiled_model()));
    request = core.import_model(blob, created).create_infer_request();
    core = ov::Core();
    const ov::RemoteTensor tensor = created.create_tensor(kF32, shape);
    EXPECT_EQ(tensor.get_params().at("TENSOR_TYPE").as<TensorType>(), TensorType::INPUT);
    request.set_input_tensor(tensor);
    EXPECT_TRUE(adds_one(request, 4));
}

TEST(RemoteOnAnOldDriver, AFileIsCopiedAndAnAddressIsRefused) {
    const TemporaryFolder folder;
    const PageBuffer page(kPageSize);
    auto context = make_core(PluginChoice::OpenNpu, "meteor-lake@1.2.0").get_default_context("NPU").as<ZeroContext>();
    auto file = context.create_tensor(ov::element::u8, {3}, ov::intel_npu::FileDescriptor(folder.write("f", "abc")));
    EXPECT_EQ(std::string(static_cast<const char*>(file.get()), 3), "abc");
    const ov::AnyMap address{{"MEM_TYPE", MemType::CPU_VA}, {"MEM_HANDLE", static_cast<void*>(page.bytes().data())}};
    EXPECT_THAT(refusal_of([&] { context.create_tensor(kF32, {1024}, address); }), HasSubstr("imports no memory"));
}

}  // namespace
}  // namespace opennpu::testing
