#include "base/checksum.hpp"
#include "formats/container.hpp"
#include "formats/elf.hpp"
#include "formats/npuw_seal.hpp"
#include "formats/requirements.hpp"
#include "formats/virtual_payload.hpp"
#include "support.hpp"
#include "synthetic_elf.hpp"

namespace opennpu::testing {
namespace {

Container read_container(const std::string& blob) { return Container::read(Source(as_bytes(blob))); }

std::string blob_of(const Container& container) {
    return std::string(container.payload_size, 'p') + container.trailer();
}

Port random_port(Dice& dice) {
    const auto least = static_cast<std::int64_t>(dice.below(9));
    return {dice.text(20),
            dice.text(20),
            {dice.text(5), dice.text(300)},
            "f32",
            {{least, least}, {least, -1}, {least, least + 7}}};
}

ModelIdentity random_identity(Dice& dice) {
    ModelIdentity identity{dice.below(1U << 30U), dice.below(999)};
    identity.weights.ranges.assign(dice.below(4), {dice.below(999), dice.below(999)});
    identity.weights.checksum = dice.below(999);
    identity.weights.unplaced.assign(dice.below(4), dice.below(999));
    identity.source = {
        static_cast<SourceTracing>(dice.below(3)), {dice.text(30), dice.text(5)}, dice.below(999), dice.below(999)};
    return identity;
}

Container random_container(Dice& dice) {
    Container container{.payload_size = 1 + dice.below(5000)};
    Metadata& metadata = container.metadata;
    const auto minor = static_cast<std::uint16_t>(dice.below(8));
    metadata.version = {2, minor};
    metadata.openvino = {2026, static_cast<std::uint16_t>(dice.below(9)), 1};
    metadata.init_sizes.assign(minor >= 1 ? dice.below(3) : 0, 4096);
    metadata.batch = minor >= 2 ? static_cast<std::int64_t>(dice.below(10)) - 1 : 0;
    metadata.input_layouts.assign(minor >= 3 ? dice.below(4) : 0, dice.text(9));
    metadata.output_layouts.assign(minor >= 3 ? dice.below(4) : 0, dice.text(9));
    metadata.compiler = minor >= 4 ? Version{8, 3} : Version();
    metadata.encrypted = minor >= 5 && dice.below(2) == 1;
    metadata.descriptor = minor >= 6 ? dice.text(40, "abc=;1") : "";
    metadata.host_executed = minor >= 7 && dice.below(2) == 1;
    if (dice.below(2) == 1) {
        container.provenance = {.payload_checksum = dice.below(1U << 30U),
                                .writer = dice.text(9),
                                .compiler_type = "PLUGIN",
                                .model = {dice.text(30),
                                          {{dice.text(9), dice.text(9)}},
                                          {random_port(dice)},
                                          {random_port(dice), random_port(dice)}},
                                .identity = random_identity(dice),
                                .part_of = static_cast<Provenance::PartOf>(dice.below(3))};
    }
    return container;
}

TEST(Container, EveryVersionComesBackFromMemoryAndFromAStreamAtAnOffset) {
    Dice dice;
    for (int round = 0; round < 500; ++round) {
        const Container container = random_container(dice);
        const std::string front = dice.text(100);
        std::istringstream stream(front + blob_of(container));
        stream.seekg(static_cast<std::streamoff>(front.size()));
        ASSERT_EQ(read_container(blob_of(container)), container);
        ASSERT_EQ(Container::read(Source(stream)), container);
    }
}

TEST(NpuwSeal, ComesBackAndNoChangedByteGoesUnseen) {
    Dice dice;
    for (int round = 0; round < 500; ++round) {
        const std::string body = dice.text(200);
        const NpuwSeal seal{body.size(), checksum(as_bytes(body)), dice.below(2) == 1, random_identity(dice)};
        std::string blob = body + seal.bytes();
        const NpuwSeal read = NpuwSeal::read(Source(as_bytes(blob))).value();
        ASSERT_EQ(std::tie(read.body_size, read.encrypted, read.identity),
                  std::tie(seal.body_size, seal.encrypted, seal.identity));
        read.verify(Source(as_bytes(blob)));
        blob[dice.below(blob.size() - kSealMagic.size())] ^= 1;
        const Source damaged(as_bytes(blob));
        EXPECT_THROW(NpuwSeal::read(damaged).value().verify(damaged), Error);
    }
}

TEST(Container, TheZerosThatOldReleasesPadWithAreSkipped) {
    const Container container{.payload_size = 16, .metadata = {.version = {2, 3}}};
    std::string blob = blob_of(container);
    EXPECT_EQ(read_container(blob.insert(blob.size() - 13, 4000, '\0')), container);
}

TEST(Container, AbsurdNumbersAreRefusedByName) {
    const std::string good = blob_of({.payload_size = 16});
    const auto with_huge_number_at = [&](std::size_t offset) {
        return refusal_of(
            [&] { read_container(std::string(good).replace(16 + offset, 8, "\xff\xff\xff\xff\xff\xff\xff\x0f")); });
    };
    EXPECT_THAT(with_huge_number_at(10), HasSubstr("number of init schedules"));
    EXPECT_THAT(with_huge_number_at(18), HasSubstr("the batch is"));
    EXPECT_THAT(with_huge_number_at(26), HasSubstr("number of input layouts"));
    EXPECT_THAT(with_huge_number_at(34), HasSubstr("number of output layouts"));
    EXPECT_THAT(with_huge_number_at(47), HasSubstr("length of the descriptor"));
    EXPECT_THAT(with_huge_number_at(55), HasSubstr("size of the payload"));
}

TEST(Container, OtherVersionsAndFormatsAreNamed) {
    for (const Version version : {Version{1, 0}, Version{2, 8}, Version{3, 0}}) {
        EXPECT_THAT(refusal_of([&] { read_container(blob_of({.payload_size = 1, .metadata = {.version = version}})); }),
                    AllOf(HasSubstr("version " + version.short_text()), HasSubstr("2.0 to 2.7")));
    }
    EXPECT_THAT(refusal_of([] { read_container(""); }), HasSubstr("it is empty"));
    EXPECT_THAT(refusal_of([] { read_container("OVBLS and so on, and so on"); }), HasSubstr("later OpenVINO"));
    EXPECT_THAT(refusal_of([] { read_container(SyntheticElf().bytes()); }), HasSubstr("NPU_IMPORT_RAW_BLOB"));
}

std::string descriptor_in(std::string_view text) { return Requirements::parse(text).descriptor; }

TEST(Requirements, FollowTheGrammar) {
    const auto with = [](const std::string& descriptor) { return "meta=2.7;ov=2026.4.0;desc=[" + descriptor + "]"; };
    for (const char* good :
         {"compiler=8.2;npu=4000;t=6", "vnpu=TEST_1", "a=1.2.3;b=[c=1|d=2]", "a=1;{b=2}", "a=1;a=2"}) {
        EXPECT_EQ(descriptor_in(with(good)), good);
    }
    for (const char* bad : {"vnpu-test-1", "a=b", "A=B", "a=", "a=1;", "a=1,2", "a=[1", "", "a=1 "}) {
        EXPECT_THROW(descriptor_in(with(bad)), Error) << bad;
    }
    for (const char* without : {"meta=2.7;ov=1.2.3", "ov=1.2.3;meta=2.5;desc=[a=1]", "meta=2.7;ov=1.2.3;{desc=[a=1]}",
                                "meta=2.7;ov=1.2.3;batch=-1"}) {
        EXPECT_EQ(descriptor_in(without), "") << without;
    }
    for (const char* bad :
         {"ov=1.2.3", "meta=2.7", "meta=2.8;ov=1.2.3", "meta=2.7;ov=1.2.3;x=1", "meta=2.7;ov=1.2.3;{meta=2.7}",
          "meta=2.7;ov=1.2.3;desc=1", "meta=2.7;ov=1.2.3;ws_inits=2", "meta=2.7;ov=1.2.3;batch=X"}) {
        EXPECT_THROW(descriptor_in(bad), Error) << bad;
    }
}

TEST(Requirements, LimitsRefuseAtOnce) {
    EXPECT_THAT(refusal_of([] { descriptor_in(std::string(100'000, '{')); }),
                HasSubstr("nest deeper than the limit of 32"));
    EXPECT_THAT(refusal_of([] { descriptor_in(std::string(5'000'000, '{')); }), HasSubstr("the limit is 131072"));
}

TEST(Requirements, EveryDescriptorComesBack) {
    Dice dice;
    const auto version = [&] {
        return Version{static_cast<std::uint16_t>(dice.below(65536)), static_cast<std::uint16_t>(dice.below(30))};
    };
    for (int round = 0; round < 500; ++round) {
        const Descriptor descriptor{version(), "4" + dice.text(4, "0123"), dice.below(300), version(),
                                    version(), dice.below(2) == 1};
        const Requirements written{
            {2, 7}, version(), dice.below(2) == 1, static_cast<std::int64_t>(dice.below(5)), descriptor.text()};
        const Requirements read = Requirements::parse(dice.text(3, " \t\r\n") + written.text() + dice.text(3, " \r\n"));
        ASSERT_EQ(read, written);
        ASSERT_EQ(Descriptor::parse(read.descriptor), descriptor);
    }
}

TEST(Elf, RequirementsAreRebuiltFromTheSectionsUnlessOneIsStored) {
    const auto facts = [](const SyntheticElf& elf) { return ElfFacts::read(Source(as_bytes(elf.bytes()))); };
    EXPECT_EQ(facts({}).descriptor, "npu=4000;t=4;elf=1.2.2;mi=11.4.10;{rebuilt=1}");
    EXPECT_EQ(facts({}).graph.name, "synthetic");
    EXPECT_EQ(facts({3, 2, {1, 2, 0}, {7, 0, 4}}).descriptor, "npu=3720;t=2;elf=1.2.0;mi=7.0.4;{rebuilt=1}");
    EXPECT_EQ(facts({1, 2, {1, 2, 0}, {7, 0, 4}}).descriptor, "npu=3000;t=2;elf=1.2.0;mi=7.0.4;{rebuilt=1}");
    EXPECT_EQ(facts({5020, 1, {2, 2, 0}}).descriptor, "npu=5020;t=1;elf=2.2.0;mi=11.4.10;{rebuilt=1}");
    EXPECT_EQ(facts({.descriptor = "compiler=8.3;npu=4000"}).descriptor, "compiler=8.3;npu=4000");
}

TEST(Elf, EveryPrefixIsRefused) {
    const std::string elf = SyntheticElf().bytes();
    for (std::size_t size = 0; size < elf.size(); ++size) {
        ASSERT_THROW(ElfFacts::read(Source(as_bytes(elf).first(size))), Error) << size;
    }
}

TEST(VirtualPayload, ComesBackAndNoticesEveryChangedByte) {
    Dice dice;
    VirtualPayload written{"npu=4000;virtual=1",
                           {"name", {{"KEY", "value"}}, {random_port(dice)}, {random_port(dice)}}};
    written.review = {"Intel", {{"node", "Abs", "It is refused.", "change it."}}, {{"Abs", "node"}}};
    std::string bytes = written.head(as_bytes("<xml/>"), as_bytes("weights")) + "<xml/>";
    const std::size_t padding = bytes.size();
    bytes.append(written.weights_offset() - padding, '\0').append("weights");
    const auto read = [](const std::string& given) {
        VirtualPayload head = VirtualPayload::read(Source(as_bytes(given)));
        head.verify_body(Source(as_bytes(given)));
        return head;
    };
    EXPECT_EQ(read(bytes).model, written.model);
    EXPECT_EQ(read(bytes).review, written.review);
    for (std::size_t at = 0; at < bytes.size(); at = at + 1 == padding ? written.weights_offset() : at + 1) {
        std::string changed = bytes;
        changed[at] = static_cast<char>(changed[at] ^ static_cast<char>(1 + dice.below(255)));
        ASSERT_THROW(read(changed), Error) << at;
    }
}

}  // namespace
}  // namespace opennpu::testing
