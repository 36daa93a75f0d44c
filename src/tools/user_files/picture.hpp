// Decodes PNG and JPEG. Each function throws `Error` with only the reason, for the caller to say which file it is of.
#pragma once

#include "base/bytes.hpp"

namespace opennpu {

struct Picture {
    /// Enough for the 200 megapixels of a phone's camera.
    static constexpr std::size_t kMostPixels = std::size_t{1} << 28U;

    std::size_t height = 0;
    std::size_t width = 0;
    /// 1 for grey, 3 for RGB, or 4 for RGBA.
    std::size_t channels = 0;
    /// Row by row, with a pixel's channels side by side. White is 65535.
    std::vector<std::uint16_t> samples;
};

/// Whether the file starts as a PNG or a JPEG does.
bool is_picture(Bytes file);

/// Converts the picture to that many channels. A photo is turned upright, as viewers show it.
Picture decode_picture(Bytes file, std::size_t channels);

/// Stretches the whole picture to that size.
Picture resized(const Picture& picture, std::size_t height, std::size_t width);

}  // namespace opennpu
