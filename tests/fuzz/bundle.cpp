#include "formats/bundle.hpp"

#include <sstream>

#include "target.hpp"

void opennpu::fuzz::examine(std::string& input) {
    constexpr std::size_t kSizeField = 12;
    constexpr std::size_t kHeadSize = 24;
    if (std::uint32_t size = 0; input.size() > kHeadSize) {
        std::memcpy(&size, &input[kSizeField], sizeof(size));
        repair_checksum(input, kSizeField + sizeof(size), kHeadSize,
                        std::min<std::size_t>(size, input.size() - kHeadSize));
    }
    const Source file(as_bytes(input));
    Bundle bundle = Bundle::read(file);
    std::vector<Source> parts;
    try {
        for (const BundleMember& member : bundle.members) {
            parts.insert(parts.end(), {member.payload.in(file), member.trailer.in(file)});
        }
        if (bundle.portable) {
            for (const Extent& xml : bundle.portable->xmls) {
                parts.push_back(xml.in(file));
            }
            parts.push_back(bundle.portable->weights.in(file));
        }
        std::ostringstream out;
        bundle.write(out, parts);
        const std::string again = out.str();
        Bundle::read(Source(as_bytes(again))).verify(Source(as_bytes(again)));
    } catch (const Error&) {  // What was read lies inside the file, and can be written.
        require(false);
    }
}
