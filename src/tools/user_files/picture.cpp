#include "tools/user_files/picture.hpp"

#include <fmt/core.h>

#include <limits>

#include "base/error.hpp"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#include <stb_image.h>
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_STATIC
#include <stb_image_resize.h>

namespace opennpu {
namespace {

constexpr std::string_view kPngMagic = "\x89PNG";
constexpr std::string_view kJpegMagic = "\xff\xd8\xff";

/// The number of `size` bytes at `offset`, of which those past the end count as absent.
std::size_t number_at(std::string_view bytes, std::size_t offset, std::size_t size, bool is_big_endian) {
    const std::string_view field = bytes.substr(std::min(offset, bytes.size()), size);
    std::size_t value = 0;
    for (std::size_t index = 0; index < field.size(); ++index) {
        value = value << 8U | static_cast<std::uint8_t>(field[is_big_endian ? index : field.size() - 1 - index]);
    }
    return value;
}

/// A camera stores its rows as the sensor read them, and says in the Exif tag "Orientation" how to turn them. 1 means
/// upright. stb_image does not read the tag.
std::size_t orientation_of(std::string_view file) {
    constexpr std::string_view kExifMark{"Exif\0\0", 6};
    constexpr std::size_t kOrientationTag = 0x112;
    constexpr std::size_t kEntrySize = 12;
    constexpr std::size_t kStartOfScan = 0xffda;
    std::string_view tiff;
    // A JPEG is a list of segments, each with a marker and a length, until its scan begins.
    for (std::size_t at = 2; file.starts_with(kJpegMagic) && tiff.empty() && at + 4 < file.size() &&
                             number_at(file, at, 2, true) != kStartOfScan;) {
        const std::string_view segment = file.substr(at + 4, number_at(file, at + 2, 2, true));
        tiff = segment.starts_with(kExifMark) ? segment.substr(kExifMark.size()) : tiff;
        at += 2 + number_at(file, at + 2, 2, true);
    }
    const auto read = [&](std::size_t offset, std::size_t size) {
        return number_at(tiff, offset, size, tiff.starts_with("MM"));
    };
    const std::size_t directory = read(4, 4);
    for (std::size_t entry = 0; entry < read(directory, 2); ++entry) {
        if (const std::size_t at = directory + 2 + entry * kEntrySize; read(at, 2) == kOrientationTag) {
            return read(at + 8, 2);
        }
    }
    return 1;
}

Picture upright(const std::uint16_t* stored, std::size_t height, std::size_t width, std::size_t channels,
                std::size_t orientation) {
    const bool is_transposed = orientation >= 5 && orientation <= 8;
    const bool mirrors_columns = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    const bool mirrors_rows = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    Picture picture{is_transposed ? width : height, is_transposed ? height : width, channels};
    picture.samples.resize(height * width * channels);
    for (std::size_t pixel = 0; pixel < height * width; ++pixel) {
        const std::size_t row = mirrors_rows ? height - 1 - pixel / width : pixel / width;
        const std::size_t column = mirrors_columns ? width - 1 - pixel % width : pixel % width;
        const std::size_t place = is_transposed ? column * height + row : row * width + column;
        std::copy_n(stored + pixel * channels, channels, &picture.samples[place * channels]);
    }
    return picture;
}

void require_few_pixels(std::size_t height, std::size_t width) {
    if (width != 0 && height > Picture::kMostPixels / width) {
        throw Error(
            fmt::format("a picture of {} by {} pixels passes the limit of {}.", width, height, Picture::kMostPixels));
    }
}

}  // namespace

bool is_picture(Bytes file) { return as_text(file).starts_with(kPngMagic) || as_text(file).starts_with(kJpegMagic); }

Picture decode_picture(Bytes file, std::size_t channels) {
    const int size = static_cast<int>(std::min<std::size_t>(file.size(), std::numeric_limits<int>::max()));
    int width = 0;
    int height = 0;
    if (stbi_info_from_memory(file.data(), size, &width, &height, nullptr) != 0) {
        require_few_pixels(height, width);
    }
    const std::unique_ptr<std::uint16_t, void (*)(void*)> stored(
        stbi_load_16_from_memory(file.data(), size, &width, &height, nullptr, static_cast<int>(channels)),
        stbi_image_free);
    if (!stored) {
        throw Error(fmt::format("its picture cannot be decoded: {}.", stbi_failure_reason()));
    }
    return upright(stored.get(), height, width, channels, orientation_of(as_text(file)));
}

Picture resized(const Picture& picture, std::size_t height, std::size_t width) {
    require_few_pixels(height, width);
    Picture result{height, width, picture.channels, std::vector<std::uint16_t>(height * width * picture.channels)};
    // The triangle filter is the bilinear one with antialiasing, with which most models' pictures were resized.
    if (stbir_resize_uint16_generic(picture.samples.data(), static_cast<int>(picture.width),
                                    static_cast<int>(picture.height), 0, result.samples.data(), static_cast<int>(width),
                                    static_cast<int>(height), 0, static_cast<int>(picture.channels),
                                    STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP, STBIR_FILTER_TRIANGLE,
                                    STBIR_COLORSPACE_LINEAR, nullptr) == 0) {
        throw std::bad_alloc();
    }
    return result;
}

}  // namespace opennpu
