// An ELF file laid out as the NPU driver's loader reads one. It holds no tasks, so nothing could run it.
#pragma once

#include <elf.h>

#include <string>
#include <vector>

#include "base/bytes.hpp"

namespace opennpu::testing {

struct SyntheticElf {
    std::uint64_t platform_code = 4;
    std::uint8_t tiles = 4;
    std::array<std::uint32_t, 3> elf{1, 2, 2};
    std::array<std::uint32_t, 3> mapped_inference{11, 4, 10};
    std::string descriptor;

    static std::string note(std::uint32_t type, std::string_view owner, const std::array<std::uint32_t, 3>& version) {
        ByteWriter out;
        for (const std::uint32_t word : {4U, 16U, type}) {
            out.number<std::uint32_t>(word);
        }
        out.raw(std::string(owner) + std::string(5, '\0'));
        for (const std::uint32_t part : version) {
            out.number<std::uint32_t>(part);
        }
        return out.data();
    }

    static std::string chain(const std::vector<std::string>& records) {
        ByteWriter out;
        for (const std::string& record : records) {
            const std::uint64_t data = out.data().size() + 32;
            const std::uint64_t next = round_up(data + record.size(), 8);
            for (const std::uint64_t word :
                 {data, &record == &records.back() ? 0 : next, std::uint64_t{1}, record.size()}) {
                out.number<std::uint64_t>(word);
            }
            out.raw(record + std::string(next - data - record.size(), '\0'));
        }
        return out.data();
    }

    std::string bytes() const {
        ByteWriter platform;
        platform.number<std::uint64_t>(platform_code);
        std::string resources(12, '\0');
        resources[10] = static_cast<char>(tiles);
        std::vector<std::pair<std::uint32_t, std::string>> sections{
            {SHT_NULL, ""},
            {SHT_NOTE, note(1, "GNU", elf)},
            {SHT_NOTE, note(0xa000, "MIV", mapped_inference)},
            {0x8aaaaaaf, chain({platform.data()})},
            {0x8aaaaaaa, chain({std::string(512, '\0').replace(256, 9, "synthetic"), resources})}};
        if (!descriptor.empty()) {
            sections.emplace_back(0x8aaaaab2, descriptor + '\0');
        }
        const auto raw = [](const auto& value) {
            return std::string(reinterpret_cast<const char*>(&value), sizeof(value));
        };
        std::string body;
        std::string table;
        for (const auto& [type, content] : sections) {
            table += raw(
                Elf64_Shdr{.sh_type = type, .sh_offset = sizeof(Elf64_Ehdr) + body.size(), .sh_size = content.size()});
            body += content;
        }
        return raw(Elf64_Ehdr{.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB},
                              .e_shoff = sizeof(Elf64_Ehdr) + body.size(),
                              .e_shentsize = sizeof(Elf64_Shdr),
                              .e_shnum = static_cast<Elf64_Half>(sections.size())}) +
               body + table;
    }
};

}  // namespace opennpu::testing
