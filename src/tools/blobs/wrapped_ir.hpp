// OpenVINO IR that an EPContext node holds in place of a blob. ONNX Runtime compiles it on each machine.
#pragma once

#include <filesystem>
#include <fstream>
#include <optional>

#include "compat/judgement.hpp"
#include "formats/source.hpp"

namespace opennpu {

/// Opens a file that an EPContext model needs beside it. A verdict shows only the detail of an `Error`, so that names
/// the file too.
std::ifstream open_beside_model(const std::filesystem::path& file);

/// Whether a context starts as IR does. It may still be damaged.
bool starts_as_ir(const Source& context);

/// What can be learnt of such a model without OpenVINO.
struct WrappedIr {
    struct Input {
        std::string name;
        std::string type;
        /// As the IR writes it, such as "1,?".
        std::string shape;
    };

    /// `file` is where `xml` came from, and is empty if the node embeds it. Throws `Error` if the XML is damaged, or if
    /// the weights beside the file are missing or too short.
    static WrappedIr read(const Source& xml, const std::filesystem::path& file);

    bool has_dynamic_input() const;
    /// A sentence that tells the user what kind of file this is.
    std::string note() const;

    std::filesystem::path file;
    std::string name;
    std::vector<Input> inputs;
    std::uint64_t weights_size = 0;
    /// Why ONNX Runtime refuses it on every machine, if it does.
    std::optional<Reason> obstacle;
};

}  // namespace opennpu
