#include "os/posix/link_library.hpp"

#include <elf.h>

#include <array>

#include "os/page_buffer.hpp"

namespace opennpu {

std::string link_library(const std::vector<std::string>& needed) {
    // The file is this head, the dynamic section, and the names. It is loaded whole, so offsets are addresses.
    struct Head {
        Elf64_Ehdr file;
        std::array<Elf64_Phdr, 3> segments;
        Elf64_Sym no_symbol;
    };
    std::string names(1, '\0');
    std::vector<Elf64_Dyn> entries;
    for (const std::string& name : needed) {
        entries.push_back({DT_NEEDED, {names.size()}});
        names += name + '\0';
    }
    constexpr std::size_t kOtherEntries = 5;
    const std::size_t dynamic_size = (entries.size() + kOtherEntries) * sizeof(Elf64_Dyn);
    const std::size_t names_offset = sizeof(Head) + dynamic_size;
    const std::size_t size = names_offset + names.size();
    entries.insert(entries.end(), {{DT_STRTAB, {names_offset}},
                                   {DT_STRSZ, {names.size()}},
                                   {DT_SYMTAB, {offsetof(Head, no_symbol)}},
                                   {DT_SYMENT, {sizeof(Elf64_Sym)}},
                                   {DT_NULL, {0}}});

    const auto segment = [](Elf64_Word type, std::size_t offset, std::size_t length, std::size_t alignment) {
        return Elf64_Phdr{type, PF_R | PF_W, offset, offset, offset, length, length, alignment};
    };
    const Head head{.file = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                             .e_type = ET_DYN,
                             .e_machine = EM_X86_64,
                             .e_version = EV_CURRENT,
                             .e_phoff = offsetof(Head, segments),
                             .e_ehsize = sizeof(Elf64_Ehdr),
                             .e_phentsize = sizeof(Elf64_Phdr),
                             .e_phnum = 3},
                    .segments = {segment(PT_LOAD, 0, size, kPageSize),
                                 segment(PT_DYNAMIC, sizeof(Head), dynamic_size, alignof(Elf64_Dyn)),
                                 segment(PT_GNU_STACK, 0, 0, 0)}};  // Without it, every stack would become executable.
    return std::string(reinterpret_cast<const char*>(&head), sizeof(head))
        .append(reinterpret_cast<const char*>(entries.data()), dynamic_size)
        .append(names);
}

}  // namespace opennpu
