#include "formats/tally.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/json.hpp"
#include "base/text.hpp"

namespace opennpu {
namespace {

std::string tally_line(const Json& event) {
    return "\n" + event.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string tally_name(std::string_view model_name, std::size_t operations) {
    return fmt::format("The model {}, of {} operations,", quote(model_name), operations);
}

Tally::Tally() {
    const std::string paths = environment(kTallyVariable).value_or("");
    for (const std::string_view path : split(paths, '\n')) {
        // A parent that has ended asks no more, and its number in /proc may be another process's by now.
        std::error_code ignored;
        if (path.starts_with("/proc/") &&
            !std::filesystem::read_symlink(path, ignored).string().starts_with("/memfd:opennpu-tally")) {
            continue;
        }
        if (const int file = open(std::string(path).c_str(), O_WRONLY | O_APPEND | O_CLOEXEC); file >= 0) {
            files_.push_back(file);
        }
    }
}

Tally::~Tally() { std::for_each(files_.begin(), files_.end(), close); }

void Tally::append(std::string_view text) const {
    for (const int file : files_) {  // One write to a file that appends, so that lines from other processes stay whole.
        [[maybe_unused]] const auto written = write(file, text.data(), text.size());
    }
}

void Tally::count_inference() const { append("."); }

void Tally::note_refusal(const std::string& model, const std::string& reason) const {
    if (is_kept()) {
        append(tally_line(
            {{"model", model}, {"refusal", (model.empty() ? "A blob" : model) + " was refused. " + reason}}));
    }
}

void Tally::note_acceptance(const std::string& model) const {
    if (is_kept()) {
        append(tally_line({{"model", model}}));
    }
}

TallySum TallySum::of(std::string_view tally) {
    TallySum sum;
    std::map<std::string, std::string> refused;
    for (const std::string_view line : split(tally, '\n')) {
        if (!line.starts_with('{')) {
            sum.inferences += line.size();
        } else if (const Json event = Json::parse(line); event.contains("refusal")) {
            refused[event.at("model")] = event.at("refusal");
        } else {
            refused.erase(event.at("model").get<std::string>());
            refused.erase("");
        }
    }
    if (refused.size() > 1) {  // A plugin passes on a driver's refusal without knowing the model.
        refused.erase("");
    }
    for (const auto& [model, refusal] : refused) {
        sum.refusals.push_back(refusal);
    }
    return sum;
}

}  // namespace opennpu
