// `bundle`: makes a bundle from files, or takes a member out of one.
#include <fmt/core.h>

#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/output_files.hpp"
#include "tools/blobs/bundle_builder.hpp"
#include "tools/blobs/check.hpp"
#include "tools/terminal/commands.hpp"
#include "tools/terminal/terminal.hpp"

namespace opennpu::cli {
namespace {

/// The output may already exist in a folder that is searched for blobs. It is replaced only if the new bundle has a
/// member of the same kind for each of its members.
void require_superseded(const std::filesystem::path& earlier, const Bundle& next) {
    const auto is_replaced = [&](const BundleMember& old) {
        return std::any_of(next.members.begin(), next.members.end(), [&](const BundleMember& member) {
            const auto kind = [](const Descriptor& needs) {
                return std::tie(needs.platform, needs.tiles, needs.elf, needs.mapped_inference, needs.is_virtual);
            };
            return kind(member.needs) == kind(old.needs);
        });
    };
    const auto index = BlobFile(earlier).own_bundle();
    if (!index || index->portable || !index->shapes.empty() ||
        !std::all_of(index->members.begin(), index->members.end(), is_replaced)) {
        throw Error(fmt::format("{} would be overwritten.", quote(earlier.string())),
                    "it holds a blob or a portable model that no other file replaces.",
                    "name it as an input too, delete it, or choose another name.");
    }
}

}  // namespace

ExitStatus bundle(const BundleFlags& flags) {
    if (!flags.member.empty()) {
        if (flags.blobs.size() != 1) {
            throw Error("--extract takes one bundle.", {}, "name only that.");
        }
        if (const auto weights = extract_member(flags.blobs[0], flags.member, flags.shape, flags.output)) {
            print_note(
                fmt::format("its weights are in {}. The original model's do not fit it.", quote(weights->string())));
        }
        return Yes;
    }
    BundleBuilder builder(flags.assumes_same_model);
    std::error_code ignored;
    const auto is_output = [&](const auto& path) { return std::filesystem::equivalent(path, flags.output, ignored); };
    const bool output_is_named = std::any_of(flags.blobs.begin(), flags.blobs.end(), is_output);
    bool output_was_found = false;
    for (const auto& path : find_blobs(flags.blobs, /*with_wrapped_ir=*/false)) {
        // The output counts as an input only if the user has named it, and then once, though a folder may hold it too.
        if (!is_output(path) || (!std::exchange(output_was_found, true) && output_is_named)) {
            builder.add_file(path);
        }
    }
    if (output_was_found && !output_is_named) {
        require_superseded(flags.output, builder.index());
    }
    builder.write(flags.output);
    const bool can_report =
        !is_standard_output(flags.output) && std::filesystem::is_regular_file(flags.output, ignored);
    return can_report ? inspect({.blob = flags.output, .json = flags.json}) : Yes;
}

}  // namespace opennpu::cli
