// Takes one model through the steps of a release. Each step's result is JSON with a `key`: a checksum of all that it
// depends on. The earlier report in the release's folder is the only cache, and a step whose key it has is not
// repeated.
#pragma once

#include "base/json.hpp"
#include "tools/models/findings.hpp"
#include "tools/release/model_steps.hpp"
#include "tools/release/step_keys.hpp"

namespace opennpu::cli {

/// What the models of a release share.
struct ReleaseContext {
    const Manifest& manifest;
    std::filesystem::path folder;
    /// Empty for Intel's compiler.
    std::string profile;
    /// The result of `key_of_tools`.
    std::string tools;
    /// The files of the new release, none of which is seen until all are written.
    OutputFiles files;
    FindingsLog findings{/*is_shared=*/false};
};

class ModelRelease {
public:
    /// `earlier` is the model's entry in the earlier report, or null. All three must outlive this object. It reads the
    /// model and its samples if they have changed, and throws the `Error` for a mistake in the manifest.
    ModelRelease(const ManifestModel& model, const Json& earlier, ReleaseContext& context);

    /// Returns the model's entry of the report, without its checks. The failure of a step is part of that.
    Json run();

private:
    /// The earlier result of a step, if it has that key and did not end in an error. Otherwise null.
    const Json* reusable(const char* step, const std::string& key) const;
    /// Returns the earlier result, or else what `work` adds to a new one. An exception becomes the result's `error`.
    Json reused_or_done(const char* step, const std::string& key, const std::function<void(Json&)>& work);
    bool is_earlier_bundle_whole() const;
    const SamplesByShape& samples();

    Json build();
    WriteContents earlier_member(CompileTarget& target) const;
    Json judge_fleet(const Json& build);
    Json measure_accuracy(const Json& build);
    Json view_one_shape(const Json& build);
    /// `platforms` is the text of those that the run stands for, or null for all.
    Json run_shape(const ShapeRun& run, const Json& platforms);
    /// The platforms that the bundle has a member for, that of the most laptops first.
    std::vector<std::string> platforms_in_order(const Json& build) const;

    const ManifestModel& model_;
    const Json& earlier_;
    ReleaseContext& context_;
    /// Where the bundle will be, and where it can be read now. The second is empty if there is no bundle.
    std::filesystem::path destination_;
    std::filesystem::path bundle_;
    const ModelKeys keys_;
    std::optional<SamplesByShape> samples_;
    std::vector<std::string> redone_;
};

}  // namespace opennpu::cli
