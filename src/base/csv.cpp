#include "base/csv.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace opennpu {

std::string CsvReader::read_quoted() {
    std::string cell;
    while (rest_.starts_with('"')) {
        const std::size_t end = rest_.find('"', 1);
        if (end == std::string_view::npos) {
            throw Error("a quote is never closed.", {}, "save the file again from the spreadsheet.");
        }
        cell += rest_.substr(1, end - 1);
        rest_.remove_prefix(end + 1);
        cell += rest_.starts_with('"') ? "\"" : "";  // Two quotes in a row stand for one.
    }
    next_line_ += std::ranges::count(cell, '\n');
    return cell;
}

bool CsvReader::read(std::vector<std::string>& cells) {
    cells.clear();
    line_ = next_line_++;
    if (rest_.empty()) {
        return false;
    }
    const std::array endings{delimiter_, '\r', '\n'};
    for (char ending = delimiter_; ending == delimiter_;) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
        std::string cell = read_quoted();
        const std::size_t end = std::min(rest_.find_first_of({endings.data(), endings.size()}), rest_.size());
        cells.emplace_back(trim(cell.append(rest_.substr(0, end))));
        rest_.remove_prefix(end);
        ending = rest_.empty() ? '\n' : rest_[0];
        rest_.remove_prefix(std::min<std::size_t>(rest_.starts_with("\r\n") ? 2 : 1, rest_.size()));
    }
    return true;
}

}  // namespace opennpu
