// libopennpu_bridge.so: a compiler library that passes each call to Intel's compiler in another process.
#include "intel_compiler/client/intel_compiler.hpp"
#include "intel_compiler/vcl_exports/compiler.hpp"
#include "level_zero/entry_points/entry_point.hpp"

namespace opennpu::vcl {
namespace {

class BridgedCompiler final : public Compiler {
public:
    BridgedCompiler(const CompilerDesc& desc, const DeviceDesc& device) : head_{.desc = desc, .device = device} {
        head_.desc.api = kApiVersion;
    }

    const char* name() const override { return intel_->name().c_str(); }
    Version version() const override { return intel_->version(); }
    std::string option_list() const override { return intel_->option_list(); }

    bool accepts(std::string_view key, const char* value) const override { return intel_->accepts(key, value); }

    std::string compile(Bytes model, std::string_view flags, WeightsPlace weights,
                        const Allocate& allocate) const override {
        const auto what = weights == WeightsPlace::Inside ? protocol::Ask::Compile : protocol::Ask::CompileWeightless;
        return ask(what, model, flags, allocate);
    }
    std::string supported_layers(Bytes model, std::string_view flags) const override {
        return ask(protocol::Ask::Query, model, flags, nullptr);
    }

private:
    std::string ask(protocol::Ask what, Bytes model, std::string_view flags, const Allocate& allocate) const {
        CompilerRequest request{head_, flags, model, timeout};
        request.head.ask = what;
        return intel_->ask(request, allocate).require_success().text;
    }

    std::shared_ptr<IntelCompiler> intel_ = IntelCompiler::here();
    protocol::CompilerRequestHead head_;
};

}  // namespace

std::unique_ptr<Compiler> open_compiler(const CompilerDesc& desc, const DeviceDesc& device) {
    return std::make_unique<BridgedCompiler>(desc, device);
}

std::vector<std::uint8_t> decode_layers(Bytes payload, Bytes raw) {
    std::vector<std::uint8_t> layers;
    const auto allocate = [&](std::size_t size) { return layers.resize(size), layers.data(); };
    IntelCompiler::here()->ask({{protocol::Ask::DecodeProfile}, as_text(raw), payload}, allocate).require_success();
    return layers;
}

}  // namespace opennpu::vcl

/// Marks this library as the bridge. It takes the file name of Intel's compiler to serve Intel's plugin, so the name
/// cannot tell the two apart.
extern "C" [[gnu::visibility("default")]] void opennpu_is_bridge() {}

/// The time that Intel's compiler has spent on all calls so far, or 0 if there is no compiler. The benchmark subtracts
/// it from the time of a compile, to find what the bridge adds.
extern "C" [[gnu::visibility("default")]] std::uint64_t opennpu_microseconds_in_compiler() noexcept try {
    return opennpu::IntelCompiler::here()->microseconds_inside();
} catch (const std::exception&) {
    return 0;
}
