#pragma once

#include "core/graph/graph.hpp"

namespace opennpu {

/// What a compile or an import yields.
struct Artifact {
    /// Null if it was compiled for a device that is not here.
    std::shared_ptr<Graph> graph;
    /// Empty if the driver compiled it and holds it.
    SharedBytes payload;
    /// Empty if nobody knows what it needs.
    std::string descriptor;

    SharedBytes binary() const { return payload.bytes.empty() ? graph->binary() : payload; }
};

/// A blob that is damaged or does not fit this device. Its text tells clients such as ONNX Runtime to recompile.
Error unusable_blob(const Error& cause);

/// Whether the driver reads such a payload where it is, so that a caller's memory need not be copied.
bool is_used_in_place(const Device& device, Bytes payload);

/// Hands a payload to the driver, which has the last word on it. A refusal is explained from the descriptor; with an
/// empty one, the payload's own is used.
Artifact parse_payload(const std::shared_ptr<Context>& context, SharedBytes payload, std::string descriptor);

}  // namespace opennpu
