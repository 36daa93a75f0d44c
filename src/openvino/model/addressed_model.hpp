// The other buffer in which a model reaches a compiler: its XML, with the address of each constant. It copies no
// weights, and serves only a compiler in this process.
#pragma once

#include <openvino/core/model.hpp>

#include "base/bytes.hpp"
#include "base/version.hpp"

namespace opennpu {

struct AddressedModel {
    /// Its owner holds the model too.
    SharedBytes buffer;
    /// Of the XML without the addresses.
    std::uint64_t xml_checksum = 0;

    /// False if it has a constant of strings, whose bytes are not in one place.
    static bool is_possible(const ov::Model& model);
    /// It marks the constants, so `model` is a private copy.
    static AddressedModel of(const std::shared_ptr<ov::Model>& model, Version compiler);
    /// What the driver's cache knows the model by: its weights, and not their addresses.
    std::uint64_t cache_key(const ov::Model& model) const;
};

}  // namespace opennpu
