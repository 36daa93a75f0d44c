#include <csignal>
#include <future>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "os/files.hpp"
#include "os/output_files.hpp"
#include "os/worker_pool.hpp"
#include "support.hpp"

namespace opennpu::testing {
namespace {

std::size_t file_count(const TemporaryFolder& folder) {
    return std::distance(std::filesystem::directory_iterator(folder.path()), {});
}

// Stored blobs hold this value, so it must not depend on the processor or on how the bytes arrive.
TEST(Checksum, IsPlainXxh3InAnyPieces) {
    Dice dice;
    for (int round = 0; round < 200; ++round) {
        std::vector<std::uint8_t> bytes(dice.below(round % 2 == 0 ? 300 : 20000));
        std::generate(bytes.begin(), bytes.end(), [&] { return static_cast<std::uint8_t>(dice.below(256)); });
        RunningChecksum sum;
        for (Bytes rest = bytes; !rest.empty();) {
            const std::size_t size = 1 + dice.below(rest.size());
            sum.add(rest.first(size));
            rest = rest.subspan(size);
        }
        const std::uint64_t expected = XXH3_64bits(bytes.data(), bytes.size());
        EXPECT_EQ(sum.value(), expected);
        EXPECT_EQ(checksum(bytes), expected);
    }
}

TEST(Text, PrintableLeavesNoControlCharacter) {
    Dice dice;
    for (int round = 0; round < 2000; ++round) {
        const std::string shown = printable(dice.text(24));
        EXPECT_TRUE(
            std::none_of(shown.begin(), shown.end(), [](unsigned char byte) { return byte < 0x20 || byte == 0x7f; }));
        EXPECT_EQ(shown.find("\xc2\x9b"), std::string::npos);
    }
    EXPECT_EQ(printable("gr\xc3\xbc\xc3\x9f\x1b[2J\xc2\x9b"), "gr\xc3\xbc\xc3\x9f\\x1b[2J\\xc2\\x9b");
}

TEST(Text, NearestSuggestsOnlyWhatIsClose) {
    const std::vector<std::string> keys{"NPU_TILES", "NPU_MAX_TILES", "NPU_TURBO"};
    EXPECT_EQ(nearest("NPU_TILE", keys), "NPU_TILES");
    EXPECT_EQ(nearest("tiles", keys), "NPU_TILES");
    EXPECT_EQ(nearest("SOMETHING_ELSE", keys), std::nullopt);
}

TEST(Errors, SurviveBeingText) {
    const Error error = Error::from_text(Error("What.", "why.", "try.").what());
    EXPECT_EQ(error.reason(), "What: why.");
    EXPECT_EQ(error.hint(), "try.");
}

TEST(Errors, KeepTheirKindAndKeyAsTextWhateverTheirWords) {
    using opennpu::ErrorKind;
    for (int number = 0; number <= static_cast<int>(ErrorKind::NotExecutable); ++number) {
        for (const char* words : {"", "why.", "x\nKind: device-lost", "\nKind: no-device NPU_TILES\n"}) {
            for (const char* key : {"", "NPU_TURBO", "two words"}) {
                const Error sent = Error(static_cast<ErrorKind>(number), "What.", words).about(key);
                const Error got = Error::from_text(sent.to_text());
                EXPECT_EQ(std::tuple(got.kind(), got.key(), got.detail()),
                          std::tuple(sent.kind(), sent.key(), sent.detail()));
            }
        }
    }
}

TEST(Files, AFailedWriteLeavesTheOldFile) {
    const TemporaryFolder folder;
    const auto path = folder.write("model.blob", "old");
    const auto fail = [](std::ostream& out) {
        out << "half" << std::flush;
        throw Error("Stop.");
    };
    EXPECT_THROW(write_file(path, fail), Error);
    EXPECT_EQ(read_text_file(path, "The file", 100), "old");
    EXPECT_EQ(file_count(folder), 1U);
}

TEST(FilesDeathTest, AKilledWriteLeavesNoBlob) {
    const TemporaryFolder folder;
    const auto die = [](std::ostream& out) {
        out << "half" << std::flush;
        static_cast<void>(std::raise(SIGKILL));
    };
    EXPECT_EXIT(write_file(folder.path() / "model.blob", die), ::testing::KilledBySignal(SIGKILL), "");
    EXPECT_FALSE(std::filesystem::exists(folder.path() / "model.blob"));
}

TEST(WorkerPool, OneThreadKeepsTheOrderAndOutlivesItsPool) {
    std::vector<int> order;
    std::promise<void> done;
    auto finished = done.get_future();
    {
        opennpu::WorkerPool pool(1);
        for (int task = 0; task < 100; ++task) {
            pool.run([&order, task] { order.push_back(task); });
        }
        pool.run([kept = std::make_shared<std::promise<void>>(std::move(done))] { kept->set_value(); });
    }
    finished.wait();
    EXPECT_EQ(order.size(), 100U);
    EXPECT_TRUE(std::is_sorted(order.begin(), order.end()));
}

}  // namespace
}  // namespace opennpu::testing
