// The portable model of a bundle while it is being made. It needs no OpenVINO, and so is built once.
#pragma once

#include <optional>

#include "base/bytes.hpp"
#include "os/scratch_file.hpp"

namespace opennpu {

/// The XML of an IR for each shape, and one file of weights for them all, in which no constant is stored twice. Each
/// function throws `Error`.
class PortableStore {
public:
    using Serialize = std::function<void(std::ostream& xml, std::ostream& weights)>;

    /// The weights are kept on the disk of `output`.
    explicit PortableStore(std::filesystem::path output) : output_(std::move(output)) {}

    void add_shape(const Serialize& serialize);

    const std::vector<std::string>& xmls() const { return xmls_; }
    /// Call these two only after adding a shape.
    std::filesystem::path weights_file() const { return weights_.value().path(); }
    SharedBytes map_weights() const;

private:
    std::filesystem::path output_;
    std::vector<std::string> xmls_;
    std::optional<ScratchFile> weights_;
};

}  // namespace opennpu
