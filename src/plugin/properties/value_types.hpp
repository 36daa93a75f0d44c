// The types that an option can have. One list of spellings serves parsing, printing and the error message.
#pragma once

#include <array>
#include <limits>
#include <openvino/core/model.hpp>
#include <openvino/runtime/intel_npu/properties.hpp>
#include <openvino/runtime/properties.hpp>

#include "base/text.hpp"
#include "openvino/plugin_abi/intel_npu_types.hpp"
#include "plugin/properties/value_type.hpp"

namespace opennpu {

template <class T>
struct Spelling {
    std::string_view text;
    T value;
};

/// A value prints as its first spelling. Letter case never matters.
template <class T, const auto& Spellings>
constexpr ValueType spelled_type(std::string_view name, std::string_view python_name) {
    const auto parse = [](std::string_view text) -> ov::Any {
        for (const auto& spelling : Spellings) {
            if (equal_ignoring_case(spelling.text, trim(text))) {
                return T(spelling.value);
            }
        }
        return {};
    };
    const auto print = [](const ov::Any& value) -> std::string {
        for (const auto& spelling : Spellings) {
            if (T(spelling.value) == value.as<T>()) {
                return std::string(spelling.text);
            }
        }
        return value.as<std::string>();
    };
    const auto valid_values = [] {
        std::vector<std::string_view> texts;
        for (const auto* each = Spellings.begin(); each != Spellings.end(); ++each) {
            if (std::none_of(Spellings.begin(), each, [&](const auto& other) { return other.value == each->value; })) {
                texts.push_back(each->text);
            }
        }
        return alternatives(texts);
    };
    return {name, python_name, &typeid(T), parse, print, valid_values};
}

template <class T>
constexpr ValueType integer_type(std::string_view name) {
    const auto parse = [](std::string_view text) {
        const auto number = parse_integer<T>(trim(text));
        return number ? ov::Any(*number) : ov::Any();
    };
    return {name,
            "int",
            &typeid(T),
            parse,
            [](const ov::Any& value) { return std::to_string(value.as<T>()); },
            [] {
                return std::string(std::is_signed_v<T> ? "a whole number" : "a whole number from 0") + " that fits " +
                       std::to_string(8 * sizeof(T)) + " bits";
            }};
}

namespace spellings {

using Performance = ov::hint::PerformanceMode;
using Execution = ov::hint::ExecutionMode;
using Priority = ov::hint::Priority;
using Level = ov::log::Level;
using Element = ov::element::Type_t;
using Compiler = ov::intel_npu::CompilerType;
using Batch = ov::intel_npu::BatchMode;
using Profiling = ov::intel_npu::ProfilingType;
using Separation = ov::intel_npu::WSVersion;
using Serializer = ov::intel_npu::ModelSerializerVersion;

template <class T, std::size_t Count>
using List = std::array<Spelling<T>, Count>;

inline constexpr List<bool, 8> kBool{{{"YES", true},
                                      {"NO", false},
                                      {"TRUE", true},
                                      {"FALSE", false},
                                      {"1", true},
                                      {"0", false},
                                      {"ON", true},
                                      {"OFF", false}}};
inline constexpr List<Performance, 4> kPerformance{{{"LATENCY", Performance::LATENCY},
                                                    {"THROUGHPUT", Performance::THROUGHPUT},
                                                    {"CUMULATIVE_THROUGHPUT", Performance::CUMULATIVE_THROUGHPUT},
                                                    {"", Performance::LATENCY}}};
inline constexpr List<Execution, 2> kExecution{
    {{"PERFORMANCE", Execution::PERFORMANCE}, {"ACCURACY", Execution::ACCURACY}}};
inline constexpr List<Priority, 4> kPriority{
    {{"LOW", Priority::LOW}, {"MEDIUM", Priority::MEDIUM}, {"HIGH", Priority::HIGH}, {"DEFAULT", Priority::MEDIUM}}};
inline constexpr List<Level, 6> kLevel{{{"LOG_NONE", Level::NO},
                                        {"LOG_ERROR", Level::ERR},
                                        {"LOG_WARNING", Level::WARNING},
                                        {"LOG_INFO", Level::INFO},
                                        {"LOG_DEBUG", Level::DEBUG},
                                        {"LOG_TRACE", Level::TRACE}}};
inline constexpr List<Element, 3> kPrecision{{{"f16", Element::f16}, {"i8", Element::i8}, {"", Element::f16}}};
inline constexpr List<ov::CacheMode, 2> kCacheMode{
    {{"optimize_speed", ov::CacheMode::OPTIMIZE_SPEED}, {"optimize_size", ov::CacheMode::OPTIMIZE_SIZE}}};
inline constexpr List<ov::WorkloadType, 2> kWorkload{
    {{"DEFAULT", ov::WorkloadType::DEFAULT}, {"EFFICIENT", ov::WorkloadType::EFFICIENT}}};
inline constexpr List<Compiler, 3> kCompiler{
    {{"PLUGIN", Compiler::PLUGIN}, {"DRIVER", Compiler::DRIVER}, {"PREFER_PLUGIN", Compiler::PREFER_PLUGIN}}};
inline constexpr List<Batch, 3> kBatch{
    {{"AUTO", Batch::AUTO}, {"COMPILER", Batch::COMPILER}, {"PLUGIN", Batch::PLUGIN}}};
inline constexpr List<Profiling, 2> kProfiling{{{"MODEL", Profiling::MODEL}, {"INFER", Profiling::INFER}}};
inline constexpr List<Separation, 2> kSeparation{
    {{"ITERATIVE", Separation::ITERATIVE}, {"ONE_SHOT", Separation::ONE_SHOT}}};
inline constexpr List<Serializer, 3> kSerializer{{{"AUTO", Serializer::AUTO},
                                                  {"ALL_WEIGHTS_COPY", Serializer::ALL_WEIGHTS_COPY},
                                                  {"NO_WEIGHTS_COPY", Serializer::NO_WEIGHTS_COPY}}};

}  // namespace spellings

/// Defined only for the types below.
template <class T>
extern const ValueType kTypeOf;

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are a type and a name.
#define OPENNPU_SPELLED_TYPE(Type, list, python) \
    template <>                                  \
    inline constexpr ValueType kTypeOf<Type> = spelled_type<Type, spellings::list>(#Type, python)

OPENNPU_SPELLED_TYPE(bool, kBool, "bool");
OPENNPU_SPELLED_TYPE(ov::hint::PerformanceMode, kPerformance, "hint.PerformanceMode");
OPENNPU_SPELLED_TYPE(ov::hint::ExecutionMode, kExecution, "hint.ExecutionMode");
OPENNPU_SPELLED_TYPE(ov::hint::Priority, kPriority, "hint.Priority");
OPENNPU_SPELLED_TYPE(ov::log::Level, kLevel, "log.Level");
OPENNPU_SPELLED_TYPE(ov::element::Type, kPrecision, "Type");
OPENNPU_SPELLED_TYPE(ov::CacheMode, kCacheMode, "CacheMode");
OPENNPU_SPELLED_TYPE(ov::WorkloadType, kWorkload, "WorkloadType");
OPENNPU_SPELLED_TYPE(ov::intel_npu::CompilerType, kCompiler, "intel_npu.CompilerType");
OPENNPU_SPELLED_TYPE(ov::intel_npu::BatchMode, kBatch, "str");
OPENNPU_SPELLED_TYPE(ov::intel_npu::ProfilingType, kProfiling, "str");
OPENNPU_SPELLED_TYPE(ov::intel_npu::WSVersion, kSeparation, "str");
OPENNPU_SPELLED_TYPE(ov::intel_npu::ModelSerializerVersion, kSerializer, "str");

#undef OPENNPU_SPELLED_TYPE

template <>
inline constexpr ValueType kTypeOf<std::int32_t> = integer_type<std::int32_t>("int32_t");
template <>
inline constexpr ValueType kTypeOf<std::uint32_t> = integer_type<std::uint32_t>("uint32_t");
template <>
inline constexpr ValueType kTypeOf<std::int64_t> = integer_type<std::int64_t>("int64_t");

template <>
inline constexpr ValueType kTypeOf<std::string>{"std::string",
                                                "str",
                                                &typeid(std::string),
                                                [](std::string_view text) { return ov::Any(std::string(text)); },
                                                [](const ov::Any& value) { return value.as<std::string>(); },
                                                [] { return std::string("any text"); }};

template <>
inline constexpr ValueType kTypeOf<ov::streams::Num>{
    "ov::streams::Num",
    "streams.Num | int",
    &typeid(ov::streams::Num),
    [](std::string_view text) {
        const auto count = equal_ignoring_case(trim(text), "AUTO") ? -1 : parse_integer<std::int32_t>(trim(text));
        return count >= -1 ? ov::Any(ov::streams::Num(*count)) : ov::Any();
    },
    [](const ov::Any& value) { return value.as<std::string>(); },
    [] { return std::string("AUTO or a whole number from 0"); }};

template <>
inline constexpr ValueType kTypeOf<ov::EncryptionCallbacks>{"ov::EncryptionCallbacks", "object",
                                                            &typeid(ov::EncryptionCallbacks)};
template <>
inline constexpr ValueType kTypeOf<ov::Tensor>{"ov::Tensor", "object", &typeid(ov::Tensor)};
template <>
inline constexpr ValueType kTypeOf<std::shared_ptr<const ov::Model>>{"std::shared_ptr<const ov::Model>", "object",
                                                                     &typeid(std::shared_ptr<const ov::Model>)};

}  // namespace opennpu
