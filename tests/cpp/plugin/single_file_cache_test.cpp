#include "damage.hpp"
#include "plugin/cache/single_file_cache.hpp"

namespace opennpu::testing {
namespace {

TEST(SingleFileCache, AnEntryEndsWithItsRecordAndDamageIsRefusedOrStaysInBounds) {
    const TemporaryFolder folder;
    Dice dice;
    for (int round = 0; round < 100; ++round) {
        ByteWriter file;
        file.raw(std::string(6, '\1'));
        const std::size_t records = 1 + dice.below(5);
        const std::size_t wanted = dice.below(records);
        std::size_t start = 0;
        std::string blob;
        for (std::size_t index = 0; index < records; ++index) {
            const std::string body = dice.text(40);
            file.number<std::uint32_t>(3);
            file.number<std::uint64_t>(body.size());
            file.raw(body);
            if (index == wanted) {  // The core has read a header of its own, which may be all that the record holds.
                blob = body.substr(dice.below(body.size() + 1));
                start = file.data().size() - blob.size();
            }
        }
        const std::string rest = file.data().substr(start);
        const auto entry_in = [&](const std::string& bytes) {
            const Source entry = entry_in_single_file(Source(as_bytes(rest)), folder.write("cache.bin", bytes));
            return entry.read(0, entry.size());
        };
        EXPECT_EQ(entry_in(file.data()), blob);
        is_refused([&] { EXPECT_TRUE(rest.starts_with(entry_in(damaged(file.data(), dice)))); });
        EXPECT_TRUE(rest.empty() || is_refused([&] { entry_in(rest.substr(1)); }));
    }
}

}  // namespace
}  // namespace opennpu::testing
