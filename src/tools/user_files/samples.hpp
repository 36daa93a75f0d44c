// Reads a sample, and its expected result. Each function throws `Error`.
#pragma once

#include "tools/user_files/given_inputs.hpp"
#include "tools/user_files/sample_files.hpp"

namespace opennpu {

/// A tensor for each of the inputs. A sample that lacks one is refused, since made-up values would pass for its own.
ov::TensorVector read_sample(const std::filesystem::path& file, const std::vector<ov::Output<const ov::Node>>& inputs,
                             const cli::PictureFlags& pictures);

/// A folder of expected results. They need not have every output, but each must have the same ones, so that no sample
/// escapes a limit unseen.
class ExpectedResults {
public:
    explicit ExpectedResults(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// The arrays for a sample as they were saved, by the index of their output.
    std::map<std::size_t, ov::Tensor> read(const std::filesystem::path& sample,
                                           const std::vector<ov::Output<const ov::Node>>& outputs);

private:
    std::filesystem::path folder_;
    /// The file that was read first, and the names of its outputs.
    std::filesystem::path first_file_;
    std::string first_names_;
};

}  // namespace opennpu
