// All that the commands print goes through here, so that no text from a file can drive the terminal.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/json.hpp"

namespace opennpu::cli {

enum class Tone { Plain, Good, Bad, Faint, Heading };

struct Cell {
    // NOLINTBEGIN(google-explicit-constructor): rows are written as lists of texts.
    Cell(std::string content, Tone colour = Tone::Plain) : text(std::move(content)), tone(colour) {}
    Cell(const char* content) : text(content) {}
    // NOLINTEND(google-explicit-constructor)

    std::string text;
    Tone tone = Tone::Plain;
};

using Row = std::vector<Cell>;

/// Aligned columns. Colour appears only on a terminal, and never with NO_COLOR.
void print_table(const std::vector<Row>& rows);
Row heading(const std::vector<std::string>& titles);

void print_line(std::string_view text = {});
void print_json(const Json& value);
/// To standard error.
void print_note(std::string_view text);

/// A JSON value as a person reads it: text without quotes, and "-" for null.
std::string plain(const Json& value);
/// Milliseconds, labelled as what they are. Empty for null.
std::string estimate_text(const Json& milliseconds);
Cell verdict_cell(const Json& verdict);

/// While it lives, says on standard error that a long step is still going.
class Progress {
public:
    explicit Progress(std::string step);
    ~Progress();
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

private:
    std::mutex mutex_;
    std::condition_variable finished_;
    bool is_finished_ = false;
    std::thread reporter_;
};

}  // namespace opennpu::cli
