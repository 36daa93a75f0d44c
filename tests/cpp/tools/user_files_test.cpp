#include <fmt/format.h>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "damage.hpp"
#include "tools/user_files/config_file.hpp"
#include "tools/user_files/npy.hpp"

namespace opennpu::testing {
namespace {

/// A new file each time, because overwriting one makes some file systems wait for the disk.
std::filesystem::path fresh_file(const TemporaryFolder& folder, const std::string& name, std::string_view content) {
    std::filesystem::remove(folder.path() / name);
    return folder.write(name, content);
}

std::string_view contents_of(const ov::Tensor& tensor) {
    return {static_cast<const char*>(tensor.data()), tensor.get_byte_size()};
}

ov::Tensor any_numpy_tensor(Dice& dice) {
    namespace type = ov::element;
    const std::array types{type::f16, type::f32, type::f64, type::i8,  type::i16, type::i32,
                           type::i64, type::u8,  type::u16, type::u32, type::u64, type::boolean};
    ov::Shape shape(dice.below(5));
    std::ranges::generate(shape, [&] { return dice.below(5); });
    ov::Tensor tensor(types.at(dice.below(types.size())), shape);
    std::generate_n(static_cast<std::uint8_t*>(tensor.data()), tensor.get_byte_size(),
                    [&] { return static_cast<std::uint8_t>(dice.below(256)); });
    return tensor;
}

std::string npy_of(const ov::Tensor& tensor) {
    std::ostringstream file;
    write_npy(file, tensor);
    return file.str();
}

TEST(Npy, ATensorSurvivesBeingAFile) {
    Dice dice;
    for (int round = 0; round < 300; ++round) {
        const ov::Tensor written = any_numpy_tensor(dice);
        const ov::Tensor read = parse_npy(as_bytes(npy_of(written)));
        EXPECT_EQ(read.get_element_type(), written.get_element_type());
        EXPECT_EQ(read.get_shape(), written.get_shape());
        EXPECT_EQ(contents_of(read), contents_of(written));
    }
}

TEST(Npy, ADamagedFileIsRefusedOrGivesNoMoreThanItHolds) {
    Dice dice;
    for (int round = 0; round < 1000; ++round) {
        const std::string sound = npy_of(any_numpy_tensor(dice));
        EXPECT_THROW(parse_npy(as_bytes(sound.substr(0, dice.below(sound.size())))), Error);
        const std::string file = damaged(sound, dice, round % 2 == 0 ? "" : "0123456789,()' ");
        is_refused([&] { EXPECT_LT(parse_npy(as_bytes(file)).get_byte_size(), file.size()); });
    }
}

TEST(Npy, AHugeShapeIsRefusedBeforeItIsAllocated) {
    // These sizes are 2^40 and 2^62.
    for (const char* shape :
         {"1099511627776,", "1099511627776,1099511627776", "0,1099511627776,1099511627776", "4611686018427387904,"}) {
        ByteWriter file;
        file.raw("\x93NUMPY");
        file.number<std::uint16_t>(1);
        file.text<std::uint16_t>(fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}), }}\n", shape));
        EXPECT_THROW(parse_npy(as_bytes(file.data())), Error) << shape;
        EXPECT_NE(refusal_of([&] { parse_npy(as_bytes(file.data())); }).find("its shape"), std::string::npos) << shape;
    }
}

using ConfigValues = std::map<std::string, std::string>;

ConfigValues any_config_values(Dice& dice) {
    ConfigValues values;
    for (std::size_t left = 1 + dice.below(5); left > 0; --left) {
        const std::string key = "K" + dice.text(4, "ABC_1");
        values[key] = dice.text(10, "ab1 #=:;/,{}'") + (dice.below(2) == 0 ? "" : "\u00e9\U0001f600");
    }
    return values;
}

/// The values as JSON or as lines, with comments, in UTF-8.
std::string config_text_of(const ConfigValues& values, Dice& dice) {
    const bool is_json = dice.below(2) == 0;
    const char* ending = dice.below(2) == 0 ? "\n" : "\r\n";
    std::string text = fmt::format("// a note{}{}", ending, is_json ? "{" : "");
    for (const auto& [key, value] : values) {
        const char* sign = std::array{" ", "=", " = ", ":\t"}.at(dice.below(4));
        text += is_json ? fmt::format(R"("{}": /* , */ "{}",{})", key, value, ending)
                        : fmt::format(R"({}{}"{}" # why{})", key, sign, value, ending);
    }
    return text + (is_json ? "}" : "");
}

/// The text with a byte-order mark, as UTF-16. It knows the two characters beyond ASCII that the values have.
std::string utf16_of(std::string_view text, bool big_endian) {
    std::u16string units = u"\ufeff";
    for (const char letter : text) {
        if (letter == '\xc3') {
            units += u"\u00e9\U0001f600";
        } else if (static_cast<unsigned char>(letter) < 0x80) {
            units += static_cast<char16_t>(letter);
        }
    }
    std::string bytes;
    for (const char16_t unit : units) {
        bytes += {static_cast<char>(unit >> (big_endian ? 8 : 0)), static_cast<char>(unit >> (big_endian ? 0 : 8))};
    }
    return bytes;
}

std::string in_any_encoding(const std::string& text, Dice& dice) {
    return std::array{text, "\ufeff" + text, utf16_of(text, false), utf16_of(text, true)}.at(dice.below(4));
}

TEST(ConfigFiles, ValuesAndLinesSurviveEveryFormAndEncoding) {
    const TemporaryFolder folder;
    Dice dice;
    for (int round = 0; round < 400; ++round) {
        const ConfigValues written = any_config_values(dice);
        const std::string text = config_text_of(written, dice);
        ConfigValues read;
        for (const auto& entry : ConfigFile::read(fresh_file(folder, "c", in_any_encoding(text, dice))).entries) {
            read[entry.key] = entry.value;
            EXPECT_EQ(entry.line, read.size() + 1) << text;
        }
        EXPECT_EQ(read, written) << text;
    }
}

TEST(ConfigFiles, ADamagedFileIsReadOrRefusedByName) {
    const TemporaryFolder folder;
    Dice dice;
    for (int round = 0; round < 2000; ++round) {
        const std::string sound = in_any_encoding(config_text_of(any_config_values(dice), dice), dice);
        const auto path =
            fresh_file(folder, "npu.conf", damaged(sound, dice, round % 2 == 0 ? "" : "{}[]\":,\\ud-.e09/*\n"));
        try {
            ConfigFile::read(path);
        } catch (const Error& error) {
            EXPECT_THAT(error.summary(), HasSubstr("npu.conf"));
            EXPECT_EQ(printable(error.detail()), error.detail());
        }
    }
}

TEST(ConfigFiles, ARefusalNamesItsCause) {
    const TemporaryFolder folder;
    for (const auto& [text, cause] : ConfigValues{{utf16_of("A 1", false).substr(2), "without a byte-order mark"},
                                                  {utf16_of("A 1", true) + "\n", "starts as UTF-16"},
                                                  {"```json\n{}\n```", "line 1: \"```json\""},
                                                  {"{\n \u00a0\"A\": 1}", "line 2, column 2"},
                                                  {"{\u00a0}", "\\u00a0"},
                                                  {"{\"A\": \"caf\xe9\"}", "is not UTF-8"},
                                                  {R"({"A": "\udc00"})", "is not"},
                                                  {R"({"A": 1, "a": 2})", "given twice"},
                                                  {R"({"A": 9e308})", "too"},
                                                  {std::string("{}\0x", 4), "zero byte"}}) {
        const auto path = fresh_file(folder, "c", text);
        EXPECT_THAT(refusal_of([&] { ConfigFile::read(path); }), HasSubstr(cause));
    }
}

TEST(ConfigFiles, NumbersInJsonKeepTheirValue) {
    const TemporaryFolder folder;
    for (const auto& [written, read] : ConfigValues{{"0", "0"},
                                                    {"100", "100"},
                                                    {"-20.00", "-20"},
                                                    {"0.50", "0.5"},
                                                    {"25e-2", "0.25"},
                                                    {"18446744073709551615", "18446744073709551615"}}) {
        EXPECT_EQ(ConfigFile::read(fresh_file(folder, "c", "{\"A\": " + written + "}")).entries.at(0).value, read);
    }
}

}  // namespace
}  // namespace opennpu::testing
