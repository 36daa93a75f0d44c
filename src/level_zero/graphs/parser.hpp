#pragma once

#include "level_zero/graphs/graph.hpp"

namespace opennpu {

/// What a compile or an import yields.
struct Artifact {
    /// Null if it was compiled for a device that is not here.
    std::shared_ptr<Graph> graph;
    /// Only without a graph, which otherwise holds it.
    SharedBytes payload;
    /// Empty if nobody knows what it needs.
    std::string descriptor;
    /// The init graphs of a weightless blob, in order.
    std::vector<Artifact> inits;

    SharedBytes binary() const { return graph ? graph->binary() : payload; }
};

/// A blob that is damaged or does not fit this device. Its text tells clients such as ONNX Runtime to recompile.
Error unusable_blob(const Error& cause);

/// Whether the driver reads such a payload where it is, so that a caller's memory need not be copied.
bool is_used_in_place(Context& context, Bytes payload);

/// Whole pages for a payload, zero behind `size`, of a kind that the driver reads in place if any is.
struct PayloadMemory {
    PayloadMemory(Context& context, std::size_t size);

    MutableBytes bytes;
    SharedBytes pages;
};

/// Hands each payload to the driver, which has the last word on it. A refusal is explained from the descriptor; with an
/// empty one, the payload's own is used.
Artifact parse_graphs(const std::shared_ptr<Context>& context, Artifact payloads);

}  // namespace opennpu
