#include "virtual_npu/engine_client/mishap_report.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/log.hpp"
#include "base/text.hpp"
#include "virtual_npu/machine/machine.hpp"

namespace opennpu::virtual_npu {
namespace {

using protocol::Mishap;
using protocol::MishapKind;

std::string what_happened(const Mishap& mishap) {
    switch (mishap.kind) {
        case MishapKind::Underflow:
            return fmt::format("underflowed: {:g} became 0, since f16 starts at 6e-08", mishap.value);
        case MishapKind::WideInteger:
            return fmt::format("holds {:.0f}, and an NPU keeps 32 bits of an integer", mishap.value);
        case MishapKind::RoundedInteger:
            return "gave a wrong result: Intel's compiler computes it in f16 for i64, which rounds integers above "
                   "2048. Convert its inputs to i32";
        case MishapKind::Overflow:
        case MishapKind::NotFinite:
            break;
    }
    if (std::isnan(mishap.value)) {
        return mishap.fails ? "became NaN in f16" : "became NaN, as it does in f32";
    }
    return fmt::format("reached {:g}, and f16 ends at 65504", mishap.value);
}

const char* finding_kind_of(const Mishap& mishap) {
    if (mishap.kind == MishapKind::Underflow) {
        return "underflow";
    }
    return mishap.kind == MishapKind::RoundedInteger ? "integer" : "overflow";
}

}  // namespace

void report_mishap(const Mishap& mishap) {
    const std::string message = fmt::format("The {} {} {}.", mishap.type, quote(mishap.node), what_happened(mishap));
    Machine::record_finding(finding_kind_of(mishap), {mishap.node, mishap.type, message}, mishap.fails);
    if (!mishap.is_repeated) {
        Log(LogLevel::Error).notice(message);
    }
}

}  // namespace opennpu::virtual_npu
