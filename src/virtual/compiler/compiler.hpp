#pragma once

#include <functional>

#include "core/blob/virtual_payload.hpp"
#include "virtual/compiler/flag_parser.hpp"
#include "virtual/machine/machine.hpp"

namespace opennpu::virtual_npu {

/// The virtual compiler. It checks a model as a compiler would, and packs its IR with what a machine must have.
class Compiler {
public:
    enum class Home { InDriver, InPlugin };
    /// Gives memory for the payload.
    using Allocate = std::function<std::uint8_t*(std::size_t size)>;

    /// Throws `Refusal` if the machine has no compiler there.
    Compiler(std::shared_ptr<Machine> machine, Home home);

    Version version() const { return profile_.version; }
    std::string option_list() const;
    /// `value` may be null.
    bool accepts(std::string_view key, const char* value) const;

    VirtualPayload compile(Bytes serialized, std::string_view flags, const Allocate& allocate) const;

    /// The operations that it would compile: "<name><name>".
    std::string supported_layers(Bytes serialized, std::string_view flags) const;

private:
    ParsedFlags checked_flags(std::string_view text) const;
    Descriptor descriptor_for(const OptionTexts& options) const;

    std::shared_ptr<Machine> machine_;
    Home home_;
    const CompilerProfile& profile_;
};

}  // namespace opennpu::virtual_npu
