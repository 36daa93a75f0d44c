#pragma once

#include "formats/virtual_payload.hpp"
#include "intel_compiler/client/intel_compiler.hpp"
#include "intel_compiler/vcl_exports/compiler.hpp"
#include "virtual_npu/compiler/flag_parser.hpp"
#include "virtual_npu/compiler/given_model.hpp"
#include "virtual_npu/machine/machine.hpp"

namespace opennpu::virtual_npu {

/// The virtual compiler. It checks a model as a real one would, and packs the model's IR with the requirements that a
/// machine must meet. With +real-compiler, Intel's compiler judges the model too. Thread-safe.
class VirtualCompiler final : public vcl::Compiler {
public:
    /// A profile describes two compilers: the one inside the driver, and the library that a plugin loads.
    enum class Home { InDriver, InPlugin };

    /// Throws `Refusal` if the machine has no compiler there.
    explicit VirtualCompiler(Machine& machine, Home home = Home::InDriver);

    const char* name() const override { return "OpenNPU virtual compiler"; }
    Version version() const override { return intel_ ? intel_->version() : profile_->version; }
    std::string option_list() const override;
    bool accepts(std::string_view key, const char* value) const override;

    std::string compile(Bytes serialized, std::string_view flags, vcl::WeightsPlace weights,
                        const vcl::Allocate& allocate) const override;
    std::string supported_layers(Bytes serialized, std::string_view flags) const override;

private:
    /// A weightless compile gives all graphs at once if `is_one_shot`, or else the one that the option
    /// WS_COMPILE_CALL_NUMBER asks for.
    std::string build(GivenModel& given, Bytes serialized, ParsedFlags parsed, bool is_one_shot,
                      const vcl::Allocate& allocate) const;
    ParsedFlags checked_flags(std::string_view text) const;
    Descriptor descriptor_for(const OptionTexts& options) const;

    std::shared_ptr<Machine> machine_;
    Home home_;
    /// Exactly one of these is set. With +real-compiler, Intel's compiler supplies the version and the options.
    std::shared_ptr<IntelCompiler> intel_;
    const CompilerProfile* profile_ = nullptr;
};

}  // namespace opennpu::virtual_npu
