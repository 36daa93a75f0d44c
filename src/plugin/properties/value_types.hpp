// The types that an option can have. For an enumeration, one list of spellings serves parsing, printing and messages.
#pragma once

#include <openvino/core/model.hpp>
#include <openvino/runtime/intel_npu/properties.hpp>
#include <openvino/runtime/properties.hpp>
#include <typeinfo>

#include "base/text.hpp"
#include "openvino/plugin_abi/intel_npu_types.hpp"
#include "plugin/properties/option_text.hpp"

namespace opennpu {

/// How the values of one type become text and come back.
struct ValueType {
    /// The type's name in C++ and in Python, for the generated header and stubs.
    std::string_view name;
    std::string_view python_name;
    const std::type_info* id;
    /// Both are null for a type with no text form. `parse` gives an empty `Any` for text that is not a value.
    ov::Any (*parse)(std::string_view text) = nullptr;
    std::string (*print)(const ov::Any& value) = nullptr;
    /// A message describes the values with one of these two.
    std::string_view valid_values;
    std::span<const Spelling> spellings;
};

inline std::string print_as_openvino(const ov::Any& value) { return value.as<std::string>(); }

/// A value prints as its first spelling. Letter case never matters.
template <class T, const auto& Spellings>
constexpr ValueType spelled_type(std::string_view name, std::string_view python_name) {
    using Enumeration = std::conditional_t<std::is_same_v<T, ov::element::Type>, ov::element::Type_t, T>;
    const auto parse = [](std::string_view text) {
        const Spelling* found = find_spelling(Spellings, trim(text));
        return found != nullptr ? ov::Any(T(static_cast<Enumeration>(found->value))) : ov::Any();
    };
    const auto print = [](const ov::Any& value) {
        const Spelling* found = find_spelling(Spellings, static_cast<int>(static_cast<Enumeration>(value.as<T>())));
        return found != nullptr ? std::string(found->text) : print_as_openvino(value);
    };
    return {name, python_name, &typeid(T), parse, print, {}, Spellings};
}

template <class T>
constexpr ValueType integer_type(std::string_view name, std::string_view valid_values) {
    const auto parse = [](std::string_view text) {
        const auto number = parse_integer<T>(trim(text));
        return number ? ov::Any(*number) : ov::Any();
    };
    const auto print = [](const ov::Any& value) { return std::to_string(value.as<T>()); };
    return {name, "int", &typeid(T), parse, print, valid_values};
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

// NOLINTBEGIN(modernize-avoid-c-arrays): the spellings give each list its length.
inline constexpr Spelling kBool[]{{"YES", true}, {"NO", false}, {"TRUE", true}, {"FALSE", false},
                                  {"1", true},   {"0", false},  {"ON", true},   {"OFF", false}};
inline constexpr Spelling kPerformance[]{{"LATENCY", Performance::LATENCY},
                                         {"THROUGHPUT", Performance::THROUGHPUT},
                                         {"CUMULATIVE_THROUGHPUT", Performance::CUMULATIVE_THROUGHPUT},
                                         {"", Performance::LATENCY}};
inline constexpr Spelling kExecution[]{{"PERFORMANCE", Execution::PERFORMANCE}, {"ACCURACY", Execution::ACCURACY}};
inline constexpr Spelling kPriority[]{
    {"LOW", Priority::LOW}, {"MEDIUM", Priority::MEDIUM}, {"HIGH", Priority::HIGH}, {"DEFAULT", Priority::MEDIUM}};
inline constexpr Spelling kLevel[]{{"LOG_NONE", Level::NO},         {"LOG_ERROR", Level::ERR},
                                   {"LOG_WARNING", Level::WARNING}, {"LOG_INFO", Level::INFO},
                                   {"LOG_DEBUG", Level::DEBUG},     {"LOG_TRACE", Level::TRACE}};
inline constexpr Spelling kPrecision[]{{"f16", Element::f16}, {"i8", Element::i8}, {"", Element::f16}};
inline constexpr Spelling kCacheMode[]{{"optimize_speed", ov::CacheMode::OPTIMIZE_SPEED},
                                       {"optimize_size", ov::CacheMode::OPTIMIZE_SIZE}};
inline constexpr Spelling kWorkload[]{{"DEFAULT", ov::WorkloadType::DEFAULT},
                                      {"EFFICIENT", ov::WorkloadType::EFFICIENT}};
inline constexpr Spelling kCompiler[]{
    {"PLUGIN", Compiler::PLUGIN}, {"DRIVER", Compiler::DRIVER}, {"PREFER_PLUGIN", Compiler::PREFER_PLUGIN}};
inline constexpr Spelling kBatch[]{{"AUTO", Batch::AUTO}, {"COMPILER", Batch::COMPILER}, {"PLUGIN", Batch::PLUGIN}};
inline constexpr Spelling kProfiling[]{{"MODEL", Profiling::MODEL}, {"INFER", Profiling::INFER}};
inline constexpr Spelling kSeparation[]{{"ITERATIVE", Separation::ITERATIVE}, {"ONE_SHOT", Separation::ONE_SHOT}};
inline constexpr Spelling kSerializer[]{{"AUTO", Serializer::AUTO},
                                        {"ALL_WEIGHTS_COPY", Serializer::ALL_WEIGHTS_COPY},
                                        {"NO_WEIGHTS_COPY", Serializer::NO_WEIGHTS_COPY}};
// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace spellings

/// The `ValueType` of `T`. It is defined only for the types below.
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
inline constexpr ValueType kTypeOf<std::int32_t> = integer_type<std::int32_t>("int32_t",
                                                                              "a whole number that fits 32 bits");
template <>
inline constexpr ValueType kTypeOf<std::uint32_t> =
    integer_type<std::uint32_t>("uint32_t", "a whole number from 0 that fits 32 bits");
template <>
inline constexpr ValueType kTypeOf<std::int64_t> = integer_type<std::int64_t>("int64_t",
                                                                              "a whole number that fits 64 bits");

template <>
inline constexpr ValueType kTypeOf<std::string>{
    "std::string",        "str",
    &typeid(std::string), [](std::string_view text) { return ov::Any(std::string(text)); },
    print_as_openvino,    "any text"};

template <>
inline constexpr ValueType kTypeOf<ov::streams::Num>{
    "ov::streams::Num",
    "streams.Num | int",
    &typeid(ov::streams::Num),
    [](std::string_view text) {
        const auto count = equal_ignoring_case(trim(text), "AUTO") ? -1 : parse_integer<std::int32_t>(trim(text));
        return count >= -1 ? ov::Any(ov::streams::Num(*count)) : ov::Any();
    },
    print_as_openvino,
    "AUTO or a whole number from 0"};

template <>
inline constexpr ValueType kTypeOf<ov::EncryptionCallbacks>{"ov::EncryptionCallbacks", "object",
                                                            &typeid(ov::EncryptionCallbacks)};
template <>
inline constexpr ValueType kTypeOf<ov::Tensor>{"ov::Tensor", "object", &typeid(ov::Tensor)};
template <>
inline constexpr ValueType kTypeOf<std::shared_ptr<const ov::Model>>{"std::shared_ptr<const ov::Model>", "object",
                                                                     &typeid(std::shared_ptr<const ov::Model>)};

}  // namespace opennpu
