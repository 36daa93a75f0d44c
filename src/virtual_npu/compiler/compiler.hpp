#pragma once

#include <functional>

#include "formats/virtual_payload.hpp"
#include "intel_compiler/client/intel_compiler.hpp"
#include "intel_compiler/vcl_exports/compiler.hpp"
#include "virtual_npu/compiler/flag_parser.hpp"
#include "virtual_npu/compiler/given_model.hpp"
#include "virtual_npu/machine/machine.hpp"

namespace opennpu::virtual_npu {

/// The virtual compiler. It checks a model as a compiler would, and packs its IR with what a machine must have.
class VirtualCompiler final : public vcl::Compiler {
public:
    enum class Home { InDriver, InPlugin };

    /// Throws `Refusal` if the machine has no compiler there.
    VirtualCompiler(std::shared_ptr<Machine> machine, Home home);

    const char* name() const override { return "OpenNPU virtual compiler"; }
    Version version() const override { return intel_ ? intel_->version() : profile_->version; }
    std::string option_list() const override;
    bool accepts(std::string_view key, const char* value) const override;

    std::string compile(Bytes serialized, std::string_view flags, const vcl::Allocate& allocate) const override {
        return tallied_build(serialized, flags, /*is_one_shot=*/false, allocate);
    }
    std::string compile_weightless(Bytes serialized, std::string_view flags,
                                   const vcl::Allocate& allocate) const override {
        return tallied_build(serialized, flags, /*is_one_shot=*/true, allocate);
    }
    std::string supported_layers(Bytes serialized, std::string_view flags) const override;

private:
    /// Notes in the tally how `build` ends.
    std::string tallied_build(Bytes serialized, std::string_view flags, bool is_one_shot,
                              const vcl::Allocate& allocate) const;
    std::string build(GivenModel& given, Bytes serialized, ParsedFlags parsed, bool is_one_shot,
                      const vcl::Allocate& allocate) const;
    ParsedFlags checked_flags(std::string_view text) const;
    Descriptor descriptor_for(const OptionTexts& options) const;

    std::shared_ptr<Machine> machine_;
    Home home_;
    /// One of the two: with +real-compiler, Intel's says what this one is and what it takes.
    std::shared_ptr<IntelCompiler> intel_;
    const CompilerProfile* profile_ = nullptr;
};

}  // namespace opennpu::virtual_npu
