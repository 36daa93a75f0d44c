// Reading a table as a spreadsheet saves it (RFC 4180, with any delimiter and any line ending).
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opennpu {

class CsvReader {
public:
    /// `text` must outlive the reader.
    CsvReader(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

    /// Reads the next row, and trims its cells. Returns false at the end. Throws `Error`, with only the reason, for a
    /// quote that is never closed.
    bool read(std::vector<std::string>& cells);
    /// The line on which the last row began, counted from 1.
    std::size_t line() const { return line_; }

private:
    std::string read_quoted();

    std::string_view rest_;
    char delimiter_;
    std::size_t line_ = 0;
    std::size_t next_line_ = 1;
};

}  // namespace opennpu
