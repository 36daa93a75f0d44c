// How the commands print. Every function spells out control characters, so that text from a file cannot drive the
// terminal.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace opennpu::cli {

/// Each value is the code that selects the tone in an ANSI escape sequence.
enum class Tone { Plain = 0, Good = 32, Bad = 31, Faint = 2, Heading = 1 };

struct Cell {
    // NOLINTBEGIN(google-explicit-constructor): rows are written as lists of texts.
    Cell(std::string content, Tone colour = Tone::Plain) : text(std::move(content)), tone(colour) {}
    Cell(const char* content) : text(content) {}
    // NOLINTEND(google-explicit-constructor)

    std::string text;
    Tone tone = Tone::Plain;
};

using Row = std::vector<Cell>;

/// Prints the rows in aligned columns. Colour appears only on a terminal, and never with NO_COLOR.
void print_table(const std::vector<Row>& rows);
Row heading(const std::vector<std::string>& titles);

void print_line(std::string_view text = {});
void print_json(const nlohmann::ordered_json& value);
/// Prints the report as JSON for --json, and otherwise through `print_text`.
void print_report(const nlohmann::ordered_json& report, bool as_json,
                  void (*print_text)(const nlohmann::ordered_json&));
/// Prints to standard error, behind the program's name.
void print_note(std::string_view text);

/// Returns a JSON value as a person reads it: text has no quotes, and null is "-".
std::string plain(const nlohmann::ordered_json& value);
/// Returns a latency, labelled as the compiler's estimate. The text is empty for null.
std::string estimate_text(const nlohmann::ordered_json& milliseconds);
Cell verdict_cell(const nlohmann::ordered_json& verdict);

/// Starts a thread that says on standard error that a long step is still going. Destroy the thread to end that.
[[nodiscard]] std::jthread show_progress(std::string_view step);

}  // namespace opennpu::cli
