// Reads an inventory of laptops into a `Fleet`.
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/csv.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "compat/built_in_profiles.hpp"
#include "compat/fleet.hpp"
#include "compat/platforms.hpp"
#include "os/files.hpp"

namespace opennpu {
namespace {

constexpr std::size_t kLargestInventory = std::size_t{1} << 30U;
constexpr std::size_t kMostRowsAboveHeadings = 100;

/// The cells of a row that say what kind of laptop it is about.
struct LaptopKind {
    std::string platform;
    std::string pci_id;
    std::string driver;
    std::string tiles;

    auto operator<=>(const LaptopKind&) const = default;
};

/// Only the letters and digits, in lower case, so that "Lunar Lake" is "lunar-lake" and "PCI ID" is "pci_id".
std::string bare_name(std::string_view text) {
    std::string name = to_lower(text);
    std::erase_if(name, [](unsigned char letter) { return letter >= 0x80 || std::isalnum(letter) == 0; });
    return name;
}

/// A heading as the column that it stands for. A pivot table writes "Sum of Count", or "Count of" any column.
std::string column_named(std::string_view heading) {
    std::string name = bare_name(heading);
    for (const std::string_view prefix : {"sumof", "numberof", "npu"}) {
        name.erase(0, name.starts_with(prefix) ? prefix.size() : 0);
    }
    if (name.starts_with("countof") || has_word("laptops devices machines computers pcs units quantity qty", name)) {
        return "count";
    }
    if (name == "tilecount") {
        return "tiles";
    }
    return name == "driverversion" ? "driver" : name;
}

/// Where the columns are. A heading may be missing.
class InventoryColumns {
public:
    /// Throws `Error` if the row has the headings, and one of them twice.
    explicit InventoryColumns(const std::vector<std::string>& headings) : headings_(headings) {
        std::string repeated;
        for (std::size_t column = 0; column < headings.size(); ++column) {
            const std::string name = column_named(headings[column]);
            if (has_word("platform pciid driver tiles count", name) && !places_.emplace(name, column).second) {
                repeated = name;
            }
        }
        if (are_headings() && !repeated.empty()) {
            throw Error(fmt::format("two columns stand for {}.", quote(repeated)), {}, "rename one of them.");
        }
    }

    bool are_headings() const { return has("driver") && (has("platform") || has("pciid")); }
    bool has(const char* name) const { return places_.contains(name); }
    /// Empty if the column is missing, or the row ends before it.
    std::string cell(const std::vector<std::string>& row, const char* name) const {
        const auto place = places_.find(name);
        return place != places_.end() && place->second < row.size() ? row[place->second] : std::string();
    }

    /// A delimiter in a cell without quotes, as in 1,200, moves the cells behind it into other columns.
    void require_fit(const std::vector<std::string>& row) const {
        if (row.size() > headings_.size() &&
            !std::ranges::all_of(std::span(row).subspan(headings_.size()), &std::string::empty)) {
            throw Error("it has more cells than there are headings.", {}, "put a cell with a comma between quotes.");
        }
    }

    /// The heading of a column that is not known, and has a whole number in each row. Empty if there is none.
    std::string heading_of_numbers(const std::vector<std::vector<std::string>>& rows) const {
        for (std::size_t column = 0; column < headings_.size(); ++column) {
            const auto has_number = [&](const std::vector<std::string>& row) {
                return column < row.size() && !row[column].empty() &&
                       row[column].find_first_not_of("0123456789., ") == std::string::npos;
            };
            if (!places_.contains(column_named(headings_[column])) && std::ranges::all_of(rows, has_number)) {
                return headings_[column];
            }
        }
        return {};
    }

private:
    std::vector<std::string> headings_;
    std::map<std::string, std::size_t, std::less<>> places_;
};

/// Takes 1200, 1200.0, 1 200, 1,200 and 1.200. Throws `Error` for any other text.
std::uint32_t whole_number(const std::string& cell, const char* column, char delimiter) {
    std::string digits = join(words(cell), "");
    std::erase(digits, '\'');
    const std::size_t mark = digits.find_last_of(".,");
    const std::string end = mark == std::string::npos ? "" : digits.substr(mark + 1);
    const bool ends_in_zeros = !end.empty() && end.find_first_not_of('0') == std::string::npos;
    const bool may_be_grouped = end.size() == 3 && digits.find_first_of(".,") <= 3;
    // Where commas part the cells, a comma in a number is never a decimal one.
    if (ends_in_zeros && may_be_grouped && mark <= 3 && (delimiter != ',' || digits[mark] != ',')) {
        throw Error(
            fmt::format("the {} {} may be a number with decimals, or a thousand times that.", column, quote(cell)), {},
            "format the column as a plain number, with no separator.");
    }
    if (ends_in_zeros && (!may_be_grouped || digits[digits.find_first_of(".,")] != digits[mark])) {
        digits.erase(mark);
    }
    // A mark with a multiple of three digits behind it parts the thousands, unless the number starts with a zero.
    for (std::size_t behind = 3; behind + 1 < digits.size() && digits[0] != '0' &&
                                 has_word(". ,", digits.substr(digits.size() - behind - 1, 1));
         behind += 3) {
        digits.erase(digits.size() - behind - 1, 1);
    }
    const auto number = parse_integer<std::uint32_t>(digits);
    return number ? *number
                  : throw Error(fmt::format("the {} {} is not a whole number.", column, quote(cell)), {},
                                "write one such as 1200.");
}

/// Takes 643e, 0x643E, 8086:643e, and Device Manager's PCI\VEN_8086&DEV_643E&SUBSYS_...
const Platform* platform_with_id(const std::string& cell) {
    std::string id = to_lower(cell);
    if (const std::size_t device = id.find("dev_"); device != std::string::npos) {
        id = id.substr(device + 4, 4);
    }
    id = trim(std::string_view(id).substr(id.find(':') + 1));
    const auto number = parse_integer<std::uint32_t>(id.substr(id.starts_with("0x") ? 2 : 0), 16);
    const auto* found = std::ranges::find(kPlatforms, number, &Platform::pci_id);
    return found != kPlatforms.end() && !found->profile.empty() ? found : nullptr;
}

/// Takes "Lunar Lake", "lunar-lake" and "4000".
bool is_name_of(const Platform& platform, const std::string& cell) {
    return !platform.profile.empty() &&
           (bare_name(cell) == bare_name(platform.profile) || platform_named(cell) == platform.architecture);
}

const Platform& platform_of(const LaptopKind& kind) {
    const auto* named = std::ranges::find_if(kPlatforms, [&](auto& each) { return is_name_of(each, kind.platform); });
    const std::string hint =
        fmt::format("name one of {}, or take out laptops that have no such NPU.", join(current_profile_names(), ", "));
    if (kind.pci_id.empty()) {
        return named != kPlatforms.end()
                   ? *named
                   : throw Error(kind.platform.empty()
                                     ? "It names no platform."
                                     : fmt::format("The platform {} is not known.", quote(kind.platform)),
                                 {}, hint);
    }
    const Platform* identified = platform_with_id(kind.pci_id);
    if (identified == nullptr) {
        throw Error(fmt::format("The PCI id {} is of no platform that is known.", quote(kind.pci_id)), {}, hint);
    }
    if (named != kPlatforms.end() && !is_name_of(*identified, kind.platform)) {
        throw Error(fmt::format("The PCI id {} is not that of {}.", quote(kind.pci_id), quote(kind.platform)), {},
                    "correct one of the two.");
    }
    return *identified;
}

Profile profile_with_driver(const Platform& platform, const std::string& driver) {
    if (has_word("current latest", to_lower(driver))) {
        return built_in_profile(platform.profile).value();
    }
    const std::string name = fmt::format("{}@{}", platform.profile, driver);
    if (auto profile = driver.empty() ? std::nullopt : built_in_profile(name)) {
        return std::move(*profile);
    }
    throw Error(driver.empty() ? "It names no driver."
                               : fmt::format("The driver {} is not known for {}.", quote(driver), platform.profile),
                {}, "write it like 32.0.100.4512 for Windows, like 1.13.0 for Linux, or as current.");
}

FleetMachine machine_of_kind(const LaptopKind& kind, std::uint32_t tiles, std::size_t line) {
    const std::string with_tiles = tiles == 0 ? "" : " with " + count_of_tiles(tiles);
    try {
        const Platform& platform = platform_of(kind);
        if (tiles > platform.tiles) {
            throw Error(fmt::format("No {} has {} tiles.", platform.profile, tiles), {}, "correct the inventory.");
        }
        Profile profile = profile_with_driver(platform, kind.driver);
        if (tiles != 0 && std::exchange(profile.tiles, tiles) != tiles) {
            profile.name += with_tiles;
        }
        return {profile.name, profile};
    } catch (const Error& error) {
        const std::string& platform = kind.pci_id.empty() ? kind.platform : kind.pci_id;
        return {.name = printable(shortened(platform, 80)) + "@" + printable(shortened(kind.driver, 80)) + with_tiles,
                .obstacle = fmt::format("line {}: {}", line, error.reason()),
                .remedy = error.hint()};
    }
}

/// The delimiter is the one with which a row near the top has the headings. Leaves `reader` behind that row.
std::pair<InventoryColumns, char> find_headings(std::string_view text, CsvReader& reader) {
    std::vector<std::string> row;
    for (const char delimiter : {',', ';', '\t', '|'}) {
        reader = CsvReader(text, delimiter);
        while (reader.line() < kMostRowsAboveHeadings && reader.read(row)) {
            if (const InventoryColumns columns(row); columns.are_headings()) {
                return {columns, delimiter};
            }
        }
    }
    reader = CsvReader({}, ',');
    throw Error(text.starts_with("PK") ? "it is a workbook, and not a CSV file."
                                       : "no row has the headings driver, and platform or pci_id.",
                {}, "save it as CSV, with a first row such as platform,driver,count.");
}

/// Whether the row is about no laptop: it is empty, repeats the headings, or is a comment or the sum of the others.
bool is_no_laptop(const std::vector<std::string>& row, const InventoryColumns& columns) {
    const auto first = std::ranges::find_if_not(row, &std::string::empty);
    if (first == row.end()) {
        return true;
    }
    if (bare_name(columns.cell(row, "driver")).find("driver") != std::string::npos) {
        return InventoryColumns(row).are_headings();
    }
    return columns.cell(row, "driver").empty() && (first->starts_with('#') || bare_name(*first).ends_with("total") ||
                                                   has_word("totals sum", bare_name(*first)));
}

/// The laptops of an inventory while its rows are read.
class InventoryRows {
public:
    InventoryRows(InventoryColumns columns, char delimiter) : columns_(std::move(columns)), delimiter_(delimiter) {}

    void add(const std::vector<std::string>& row, std::size_t line) {
        if (is_no_laptop(row, columns_)) {
            return;
        }
        columns_.require_fit(row);
        const std::uint32_t count =
            columns_.has("count") ? whole_number(columns_.cell(row, "count"), "count", delimiter_) : 1;
        if (count == 0) {
            return;
        }
        const LaptopKind kind{columns_.cell(row, "platform"), columns_.cell(row, "pciid"), columns_.cell(row, "driver"),
                              columns_.cell(row, "tiles")};
        if (!kinds_.contains(kind)) {
            if (kinds_.size() == Fleet::kMostKinds) {
                throw Error(fmt::format("it has more than the limit of {} kinds of laptop.", Fleet::kMostKinds), {},
                            "check that each column holds what its heading says.");
            }
            const std::uint32_t tiles =
                kind.tiles.empty() ? 0 : whole_number(kind.tiles, "number of tiles", delimiter_);
            kinds_[kind] = machine_of_kind(kind, tiles, line);
            first_rows_.push_back(row);
        }
        kinds_[kind].laptops += count;
        ++rows_;
    }

    const std::map<LaptopKind, FleetMachine>& finish() const {
        if (kinds_.empty()) {
            throw Error("it lists no laptop.", {}, "add a row for each kind of laptop.");
        }
        // A list of single laptops repeats its kinds. One that never does is a summary, whose counts must not be lost.
        const bool is_summary = !columns_.has("count") && rows_ > 1 && rows_ == kinds_.size();
        if (const std::string heading = is_summary ? columns_.heading_of_numbers(first_rows_) : ""; !heading.empty()) {
            throw Error(fmt::format("it has no column count, and the column {} may be meant as that.", quote(heading)),
                        {}, "name that column count, or add one in which each row has 1.");
        }
        return kinds_;
    }

private:
    InventoryColumns columns_;
    char delimiter_;
    std::map<LaptopKind, FleetMachine> kinds_;
    /// The first row of each kind.
    std::vector<std::vector<std::string>> first_rows_;
    std::size_t rows_ = 0;
};

}  // namespace

void Fleet::add_inventory(const std::filesystem::path& file) {
    const std::string text = read_text_file(file, "The inventory", kLargestInventory);
    CsvReader reader({}, ',');
    try {
        auto rows = std::make_from_tuple<InventoryRows>(find_headings(text, reader));
        for (std::vector<std::string> row; reader.read(row);) {
            rows.add(row, reader.line());
        }
        reader = CsvReader({}, ',');  // What follows is about no line.
        for (const auto& [kind, machine] : rows.finish()) {
            add(machine);
        }
    } catch (const Error& error) {
        throw Error(fmt::format("The inventory {} was refused.", quote(file.string())),
                    (reader.line() != 0 ? fmt::format("line {}: ", reader.line()) : "") + error.reason(), error.hint());
    }
}

}  // namespace opennpu
