#include "formats/container.hpp"

#include "target.hpp"

void opennpu::fuzz::examine(std::string& input) {
    constexpr std::size_t kFromChecksumToEnd = 29;
    if (input.size() > kFromChecksumToEnd && input[0] != '!') {
        const std::size_t field = input.size() - kFromChecksumToEnd;
        const std::size_t payload = ByteReader(as_bytes(input).last(13), "").count<std::uint64_t>(input.size(), "");
        if (payload < field && input.compare(field + 8, 8, "OpenNPU.") == 0) {
            repair_checksum(input, field, payload, field - payload);
        }
    }
    const Container container = Container::read(Source(as_bytes(input)));
    const std::string again = input.substr(0, container.payload_size) + container.trailer();
    require(Container::read(Source(as_bytes(again))) == container);
}
