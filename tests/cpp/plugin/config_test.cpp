#include "plugin/compile/build_flags.hpp"
#include "plugin/properties/config.hpp"
#include "plugin/properties/option_table.hpp"
#include "support.hpp"

namespace opennpu::testing {
namespace {

std::string text_after_setting(const Option& option, const ov::Any& value) {
    return Config().with({{std::string(option.key), value}}, Origin::Call).find(option)->text;
}

TEST(Options, EveryRowIsSound) {
    for (const Option& option : options_desc().rows()) {
        SCOPED_TRACE(option.key);
        EXPECT_EQ(options_desc().find(option.key), &option) << "the key is in the table twice";
        EXPECT_TRUE(option.summary.ends_with('.'));
        EXPECT_EQ(option.validate == nullptr, option.valid_values.empty());
        EXPECT_TRUE(option.mode != Mode::RunTime || !option.legacy_compiler);
        if (option.default_text) {
            const ov::Any& value = options_desc().fixed_default(option);
            ASSERT_FALSE(value.empty());
            EXPECT_EQ(text_after_setting(option, value), *option.default_text);
            EXPECT_EQ(text_after_setting(option, std::string(*option.default_text)), *option.default_text);
        }
    }
}

TEST(Options, AnyTextIsRefusedOrSettlesAfterOnePrinting) {
    Dice dice;
    for (const Option& option : options_desc().rows()) {
        for (int round = 0; option.type->parse != nullptr && !option.discarded && round < 60; ++round) {
            std::string printed;
            try {
                printed = text_after_setting(option, dice.text(4, "01-9 xYESNO\"\n"));
            } catch (const Error& error) {
                ASSERT_THAT(error.summary(), HasSubstr(std::string(option.key)));
                continue;
            }
            ASSERT_EQ(text_after_setting(option, printed), printed) << option.key;
        }
    }
}

TEST(Options, AnyFittingTypeWillDo) {
    EXPECT_EQ(text_after_setting(Key("NPU_TILES"), std::uint16_t{2}), "2");
    EXPECT_EQ(text_after_setting(Key("NPU_TURBO"), 1), "YES");
    EXPECT_EQ(text_after_setting(Key("NUM_STREAMS"), std::int64_t{-1}), "AUTO");
    EXPECT_EQ(text_after_setting(Key("NPU_PLATFORM"), 4000), "4000");
    EXPECT_THROW(text_after_setting(Key("NPU_TILES"), 2.5), Error);
    EXPECT_THROW(text_after_setting(Key("COMPILATION_NUM_THREADS"), std::int64_t{1} << 32U), Error);
    EXPECT_THROW(text_after_setting(Key("CACHE_ENCRYPTION_CALLBACKS"), "text"), Error);
    EXPECT_THROW(text_after_setting(Key("MODEL_PRIORITY"), static_cast<ov::hint::Priority>(9)), std::exception);
}

TEST(Options, ADeprecatedKeyAndAnEnvironmentVariableReachTheirOption) {
    static constexpr std::array<Option, 2> kRows{{
        {.key = "NEW", .type = &kTypeOf<bool>, .default_text = "NO", .deprecated_keys = {"OLD"}},
        {.key = "SEARCH", .type = &kTypeOf<std::string>, .environment = "PATH"},
    }};
    const OptionsDesc desc(kRows);
    EXPECT_EQ(Config(desc).find(kRows[0]), nullptr);
    EXPECT_TRUE(Config(desc).value(kRows[1], nullptr).empty());
    EXPECT_TRUE(Config(desc).with({{"OLD", "YES"}}, Origin::Call).get<bool>(kRows[0]));
    EXPECT_EQ(Config::from_environment(desc).find(kRows[1])->origin, Origin::Environment);
}

TEST(Options, AGetterAnswersEveryRead) {
    const auto level = [](const ov::AnyMap& changes) {
        return Config().with(changes, Origin::Call).value(Key("NPU_COMPILE_LOG_LEVEL"), nullptr).as<ov::log::Level>();
    };
    EXPECT_EQ(level({{"LOG_LEVEL", "LOG_INFO"}}), ov::log::Level::INFO);
    EXPECT_EQ(level({{"LOG_LEVEL", "LOG_INFO"}, {"NPU_COMPILE_LOG_LEVEL", "LOG_NONE"}}), ov::log::Level::NO);
}

TEST(Options, AConfigGoesToTextAndBack) {
    Dice dice;
    for (int round = 0; round < 300; ++round) {
        const std::string folder = dice.text(12, "a \"\\=\n");
        const std::string knob = dice.text(6, "b ='");
        const auto tiles = static_cast<std::int64_t>(1 + dice.below(6));
        const Config config = Config().with(
            {{"CACHE_DIR", folder}, {"NPU_TILES", tiles}, {"NPU_TURBO", true}, {"KNOB", knob}}, Origin::Call);
        const Config back = Config().with_text(config.text(), Origin::Call);
        ASSERT_EQ(back.get<std::string>(Key("CACHE_DIR")), folder);
        ASSERT_EQ(back.get<std::int64_t>(Key("NPU_TILES")), tiles);
        ASSERT_TRUE(back.get<bool>(Key("NPU_TURBO")));
        ASSERT_EQ(back.find_anonymous("KNOB")->text, knob);
    }
    for (const char* bad : {"A", "A=1", "A=\"1", "A B=\"1\"", "NPU_TILES=\"x\""}) {
        EXPECT_THROW(Config().with_text(bad, Origin::Call), Error) << bad;
    }
}

TEST(BuildFlags, OldCompilersGetRewrittenKeysAndValuesAndNothingElseChanges) {
    const OptionTexts options{{"NPU_COMPILATION_MODE_PARAMS", "a=NPU_X optimization-level=2 b=1"},
                              {"PERF_COUNT", "YES"}};
    EXPECT_EQ(config_flags(options, {5, 7}),
              R"(--config NPU_COMPILATION_MODE_PARAMS="a=NPU_X optimization-level=2 b=1" PERF_COUNT="YES")");
    EXPECT_EQ(config_flags(options, {5, 6}), R"(--config NPU_COMPILATION_MODE_PARAMS="a=NPU_X b=1" PERF_COUNT="YES")");
    EXPECT_EQ(config_flags(options, {4, 9}), R"(--config VPU_COMPILATION_MODE_PARAMS="a=NPU_X b=1" PERF_COUNT="YES")");
    EXPECT_EQ(config_flags(options, {3, 9}), R"(--config VPUX_COMPILATION_MODE_PARAMS="a=NPU_X b=1" PERF_COUNT="YES")");
}

TEST(BuildFlags, APortsNameCannotBreakOutOfThem) {
    const auto model = add_one({1, 4});
    model->get_parameters()[0]->set_friendly_name("x\" --config A=\"1");
    adapt_model(*model, {5, 8});
    EXPECT_EQ(build_flags(*model, {}, {5, 8}),
              R"(--inputs_precisions="x____config_A=_1_0:FP32" --inputs_layouts="x____config_A=_1_0:NC" )"
              R"(--outputs_precisions="sum:FP32" --outputs_layouts="sum:NC" --config)");
}

}  // namespace
}  // namespace opennpu::testing
