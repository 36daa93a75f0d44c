#include "driver.hpp"

namespace opennpu::conformance {
namespace {

class Execution : public Driver {
protected:
    /// A job that does nothing until the host signals `gate`.
    Job behind(ze::EventHandle* gate, ze::QueueHandle* queue = nullptr) {
        const Job job = new_job(queue);
        EXPECT_OK(ZE(zeCommandListAppendWaitOnEvents)(job.list, 1, &gate));
        return job;
    }

    /// Null on a driver that has none.
    ze::QueueHandle* in_order_queue() {
        ze::QueueOptionsDesc options;
        options.options = ze::QueueOptionsDesc::kInOrder;
        return extension(ze::kQueueExtension) >= Version{1, 1} ? new_queue(&options) : nullptr;
    }
};

TEST_F(Execution, OnlyAClosedListOfAnInitializedGraphRunsAndOnlyOnDriverMemory) {
    ze::GraphHandle* const graph = compiled();
    float* const memory = numbers(1).data();
    std::array<float, 4> foreign{};
    EXPECT_EQ(inference(graph, {memory, memory}).run(), Result::Uninitialized);
    initialized(graph);
    Job open = inference(graph, {memory, memory});
    EXPECT_EQ(ZE(zeCommandQueueExecuteCommandLists)(open.queue, 1, &open.list, open.fence), Result::InvalidArgument);
    EXPECT_EQ(inference(graph, {foreign.data(), memory}).run(), Result::InvalidArgument);
    EXPECT_EQ(inference(graph, {memory + 1022, memory}).run(), Result::InvalidArgument);
    EXPECT_THAT(values({memory, 4}), Each(1)) << "a refused submit has touched its output";
    EXPECT_OK(open.run());
    EXPECT_THAT(values({memory, 4}), Each(2));
}

TEST_F(Execution, AFenceIsNotReadyUntilItsWorkIsDoneAndAgainAfterAReset) {
    ze::EventHandle* const gate = new_event();
    const auto output = numbers(7);
    Job job = inference(initialized(compiled()), {numbers(1).data(), output.data()}, behind(gate));
    EXPECT_OK(job.submit());
    EXPECT_EQ(ZE(zeFenceHostSynchronize)(job.fence, 1'000'000), Result::NotReady);
    EXPECT_EQ(ZE(zeCommandQueueSynchronize)(job.queue, 0), Result::NotReady);
    EXPECT_THAT(values(output), Each(7)) << "it is the host's until the gate opens";
    EXPECT_OK(ZE(zeEventHostSignal)(gate));
    EXPECT_OK(job.wait());
    EXPECT_THAT(values(output), Each(2));
    EXPECT_OK(ZE(zeFenceReset)(job.fence));
    EXPECT_EQ(ZE(zeFenceQueryStatus)(job.fence), Result::NotReady);
}

TEST_F(Execution, AnOutputIsPoisonedAtEverySubmitUnlessEarlierWorkNeedsIt) {
    ze::QueueHandle* const queue = in_order_queue();
    if (queue == nullptr) {
        GTEST_SKIP() << "this driver has no queue that keeps order";
    }
    ze::GraphHandle* const graph = initialized(compiled());
    ze::EventHandle* const gate = new_event();
    const auto [a, b, c] = std::array{numbers(1), numbers(0), numbers(0)};
    std::array jobs{behind(gate, queue), inference(graph, {a.data(), b.data()}, new_job(queue)),
                    inference(graph, {b.data(), a.data()}, new_job(queue)),
                    inference(graph, {a.data(), c.data()}, new_job(queue))};
    for (const float start : {1.F, 3.F}) {
        EXPECT_OK(ZE(zeEventHostReset)(gate));
        for (Job& job : jobs) {
            EXPECT_OK(job.submit());
        }
        EXPECT_THAT(values(a), Each(start));
        EXPECT_THAT(values(b), Each(::testing::IsNan()));
        EXPECT_THAT(values(c), Each(::testing::IsNan()));
        EXPECT_OK(ZE(zeEventHostSignal)(gate));
        EXPECT_OK(jobs.back().wait());
        EXPECT_THAT(values(c), Each(start + 3));
    }
}

TEST_F(Execution, ArgumentsAreThoseOfTheMomentOfRecordingUntilTheyAreChanged) {
    ze::GraphHandle* const graph = initialized(compiled());
    const auto output = numbers(0);
    Job job = new_job();
    const ze::MutableCommandIdDesc id_desc;
    ze::MutableGraphArgumentDesc change;
    const bool can_change = extension(ze::kMutableListExtension) >= Version{1, 1};
    if (can_change) {
        EXPECT_OK(ZE(zeCommandListGetNextCommandIdExp)(job.list, &id_desc, &change.command));
    }
    inference(graph, {numbers(1).data(), output.data()}, job);
    change.value = numbers(5).data();
    EXPECT_OK(graphs->set_argument(graph, 0, change.value));
    EXPECT_OK(job.run());
    EXPECT_THAT(values(output), Each(2));
    if (can_change) {
        ze::MutableCommandsDesc desc;
        desc.next = &change;
        EXPECT_OK(ZE(zeCommandListUpdateMutableCommandsExp)(job.list, &desc));
        EXPECT_OK(job.run());
        EXPECT_THAT(values(output), Each(6));
    }
}

TEST_F(Execution, AtMostTwentyChangesAreChained) {
    if (extension(ze::kMutableListExtension) < Version{1, 1}) {
        GTEST_SKIP() << "this driver changes no recorded list";
    }
    const Job job = new_job();
    const ze::MutableCommandIdDesc id_desc;
    ze::MutableGraphArgumentDesc change;
    change.value = numbers(5).data();
    EXPECT_OK(ZE(zeCommandListGetNextCommandIdExp)(job.list, &id_desc, &change.command));
    inference(initialized(compiled()), {numbers(1).data(), numbers(0).data()}, job);
    std::vector changes(21, change);
    ze::MutableCommandsDesc desc;
    for (ze::MutableGraphArgumentDesc& each : changes) {
        each.next = std::exchange(desc.next, &each);
        EXPECT_EQ(ZE(zeCommandListUpdateMutableCommandsExp)(job.list, &desc),
                  &each == &changes.back() ? Result::InvalidArgument : Result::Success);
    }
}

TEST_F(Execution, CopiesTimestampsAndEventsFollowTheOrderOfTheirList) {
    const auto [from, through, to] = std::array{numbers(1), numbers(0), numbers(0)};
    auto* const ticks = reinterpret_cast<std::uint64_t*>(numbers(0).data());
    ze::EventHandle* const done = new_event();
    Job job = new_job();
    EXPECT_OK(ZE(zeCommandListAppendWriteGlobalTimestamp)(job.list, &ticks[0], nullptr, 0, nullptr));
    EXPECT_OK(ZE(zeCommandListAppendMemoryCopy)(job.list, through.data(), from.data(), 16, nullptr, 0, nullptr));
    inference(initialized(compiled()), {through.data(), from.data()}, job);
    EXPECT_OK(ZE(zeCommandListAppendMemoryCopy)(job.list, to.data(), from.data(), 16, nullptr, 0, nullptr));
    EXPECT_OK(ZE(zeCommandListAppendWriteGlobalTimestamp)(job.list, &ticks[1], done, 0, nullptr));
    EXPECT_OK(job.submit());
    EXPECT_OK(ZE(zeEventHostSynchronize)(done, ze::kWaitForever));
    EXPECT_THAT(values(to), Each(2));
    EXPECT_GT(ticks[1], ticks[0]);
    EXPECT_OK(job.wait());
}

TEST_F(Execution, AFailedInferenceHasItsReasonAndTheNextOneWorks) {
    auto* const input_size = reinterpret_cast<std::uint32_t*>(numbers(0).data());
    auto* const output_size = reinterpret_cast<std::uint32_t*>(numbers(0).data());
    const auto output = numbers(0);
    Job job =
        inference(initialized(compiled(add_one("1..4"))), {numbers(1).data(), input_size, output.data(), output_size});
    *input_size = 5;
    EXPECT_EQ(job.run(), Result::InvalidArgument);
    EXPECT_THAT(last_error(), HasSubstr("passes its bound of 4"));
    EXPECT_EQ(ZE(zeCommandQueueSynchronize)(job.queue, ze::kWaitForever), Result::InvalidArgument);
    *input_size = 3;
    EXPECT_OK(job.run());
    EXPECT_EQ(*output_size, 3U);
    EXPECT_THAT(values(output.first(3)), Each(2));
}

TEST_F(Execution, MemoryMayBeFreedUnderARunningJobButNotUnderARecordedOne) {
    const ze::HostMemoryDesc desc;
    void* input = nullptr;
    EXPECT_OK(ZE(zeMemAllocHost)(context, &desc, kPage, kPage, &input));
    std::fill_n(static_cast<float*>(input), 4, 4.F);
    ze::EventHandle* const gate = new_event();
    const auto output = numbers(0);
    Job job = inference(initialized(compiled()), {input, output.data()}, behind(gate));
    EXPECT_OK(job.submit());
    EXPECT_OK(ZE(zeMemFree)(context, input));
    EXPECT_OK(ZE(zeEventHostSignal)(gate));
    EXPECT_OK(job.wait());
    EXPECT_THAT(values(output), Each(5));
    numbers(0);  // Most likely at the same address.
    EXPECT_EQ(job.run(), Result::InvalidArgument);
}

}  // namespace
}  // namespace opennpu::conformance
