#include "formats/elf.hpp"

#include "formats/metadata.hpp"
#include "target.hpp"

void opennpu::fuzz::examine(std::string& input) {
    const ElfFacts facts = ElfFacts::read(Source(as_bytes(input)));
    require(!facts.descriptor.empty() && facts.descriptor.size() <= kLongestDescriptor);
    require(facts.size <= input.size() && facts.graph.inputs.size() <= kMostPorts);
}
