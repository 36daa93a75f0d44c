#include "formats/virtual_payload.hpp"

#include "target.hpp"

void opennpu::fuzz::examine(std::string& input) {
    constexpr std::size_t kPreamble = 24;
    if (input.size() > kPreamble) {
        const std::size_t fields = ByteReader(as_bytes(input).subspan(12), "").number<std::uint32_t>("");
        if (fields <= input.size() - kPreamble) {
            repair_checksum(input, 16, kPreamble, fields);
        }
    }
    const Source source(as_bytes(input));
    const VirtualPayload payload = VirtualPayload::read(source);
    require(payload.size() <= input.size());
    payload.verify_body(source);
}
