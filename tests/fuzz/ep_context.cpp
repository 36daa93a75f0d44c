#include "formats/ep_context.hpp"

#include "target.hpp"

void opennpu::fuzz::examine(std::string& input) {
    for (const EpContext& context : read_ep_contexts(as_bytes(input))) {
        const auto* name = std::get_if<std::string>(&context);
        require(name != nullptr ? !name->starts_with('/') && !name->starts_with("../")
                                : std::get<Source>(context).size() < input.size());
    }
    require(read_compatibility_info(as_bytes(input)).size() <= input.size());
}
