#include "tools/user_files/picture_input.hpp"

#include <fmt/core.h>

#include <cmath>
#include <openvino/core/layout.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "tools/user_files/fitting.hpp"
#include "tools/user_files/picture.hpp"

namespace opennpu {
namespace {

bool may_be_channels(const ov::Dimension& size) { return size == 1 || size == 3 || size == 4; }

/// The port's own layout as one letter for each axis. Empty unless that names a height and a width.
std::string declared_axes(const ov::Output<const ov::Node>& port) {
    const ov::Layout layout = ov::layout::get_layout(port);
    std::string axes = layout.to_string();
    std::erase_if(axes, [](char each) { return each == '[' || each == ',' || each == ']'; });
    return ov::layout::has_height(layout) && ov::layout::has_width(layout) ? axes : "";
}

/// The only usual layout that the sizes allow.
std::string axes_from_sizes(const ov::PartialShape& shape) {
    std::vector<std::string> possible;
    for (const std::string axes : {"NCHW", "NHWC", "CHW", "HWC"}) {
        if (axes.size() == shape.size() && may_be_channels(shape[static_cast<std::ptrdiff_t>(axes.find('C'))])) {
            possible.push_back(axes);
        }
    }
    if (possible.size() != 1) {
        throw Error(fmt::format("the input has no layout, and its shape {} {}.", shape.to_string(),
                                possible.empty() ? "shows no axis of 1, 3 or 4 channels"
                                                 : "is ambiguous: " + join(possible, " or ")),
                    {}, "if it takes a picture, name its axes, as with --layout NCHW.");
    }
    return possible[0];
}

std::string axes_of(const ov::Output<const ov::Node>& port, const std::string& asked) {
    const ov::PartialShape& shape = port.get_partial_shape();
    if (shape.rank().is_dynamic()) {
        throw Error("the input's rank is not known.", {}, "give it with --shape.");
    }
    std::string axes = asked.empty() ? declared_axes(port) : to_upper(trim(asked));
    axes = axes.empty() ? axes_from_sizes(shape) : axes;
    const auto count = [&](char axis) { return std::ranges::count(axes, axis); };
    const std::size_t channels = axes.find('C');
    if (axes.size() != shape.size() || count('H') != 1 || count('W') != 1 || count('C') > 1 ||
        (channels != std::string::npos && shape[static_cast<std::ptrdiff_t>(channels)].is_static() &&
         !may_be_channels(shape[static_cast<std::ptrdiff_t>(channels)]))) {
        throw Error(fmt::format("the layout {} does not fit the shape {}.", quote(axes), shape.to_string()), {},
                    "give --layout a letter for each axis: H, W, and C for 1, 3 or 4 channels.");
    }
    return axes;
}

/// The size nearest to `wanted` that the axis allows.
std::size_t size_within(const ov::Dimension& axis, std::size_t wanted) {
    const auto most = axis.get_max_length() < 0 ? wanted : static_cast<std::size_t>(axis.get_max_length());
    return std::max<std::size_t>({std::min(wanted, most), static_cast<std::size_t>(axis.get_min_length()), 1});
}

/// Gives the value of --mean or --scale for each channel.
std::vector<double> for_each_channel(const char* flag, std::vector<double> given, double otherwise,
                                     std::size_t channels) {
    if (given.size() > 1 && given.size() != channels) {
        throw Error(fmt::format("{} has {} values, and the input has {} channels.", flag, given.size(), channels), {},
                    "give one value, or one for each channel.");
    }
    given.resize(channels, given.empty() ? otherwise : given[0]);
    return given;
}

/// Orders the samples as `axes` says. Along any other axis, such as the batch, the picture repeats.
std::vector<double> arranged(const Picture& picture, const std::string& axes, const ov::Shape& shape,
                             const cli::PictureFlags& flags) {
    constexpr double kSamplesPerStep = 257;
    const std::vector<double> mean = for_each_channel("--mean", flags.mean, 0, picture.channels);
    const std::vector<double> scale = for_each_channel("--scale", flags.scale, 1, picture.channels);
    const auto strides = ov::row_major_strides(shape);
    const auto along = [&](char axis, std::size_t index) {
        const std::size_t at = axes.find(axis);
        return at == std::string::npos ? 0 : index / strides[at] % shape[at];
    };
    std::vector<double> values(ov::shape_size(shape));
    for (std::size_t index = 0; index < values.size(); ++index) {
        const std::size_t channel = along('C', index);
        const std::size_t colour = flags.is_bgr && picture.channels >= 3 && channel < 3 ? 2 - channel : channel;
        const std::size_t pixel = along('H', index) * picture.width + along('W', index);
        values[index] =
            (picture.samples[pixel * picture.channels + colour] / kSamplesPerStep - mean[channel]) / scale[channel];
    }
    return values;
}

}  // namespace

PictureInput picture_for(const ov::Output<const ov::Node>& port, Bytes file, const cli::PictureFlags& flags) {
    const std::string axes = axes_of(port, flags.layout);
    const ov::element::Type type = port.get_element_type();
    if (type.is_real() && flags.scale.empty() && flags.mean.empty()) {
        throw Error(
            fmt::format("the input is {}, so the scale of its values is ambiguous.", type.get_type_name()), {},
            "give --scale 1 for 0 to 255, --scale 255 for 0 to 1, or --mean and --scale as the model was trained.");
    }
    const auto size_of = [&](char axis, std::size_t wanted) {
        const std::size_t at = axes.find(axis);
        return at == std::string::npos ? 1
                                       : size_within(port.get_partial_shape()[static_cast<std::ptrdiff_t>(at)], wanted);
    };
    Picture picture = decode_picture(file, size_of('C', 3));
    const char* colours = flags.is_bgr ? "BGR" : "RGB";
    std::string treatment = fmt::format("{}, {}", picture.channels < 3 ? "grey" : colours, axes);
    if (const std::size_t height = size_of('H', picture.height), width = size_of('W', picture.width);
        height != picture.height || width != picture.width) {
        treatment += fmt::format(", stretched from {}x{} to {}x{}", picture.width, picture.height, width, height);
        picture = resized(picture, height, width);
    }
    ov::Shape shape;
    for (const ov::Dimension& axis : port.get_partial_shape()) {
        const std::array own{picture.channels, picture.height, picture.width};
        const std::size_t which = std::string_view("CHW").find(axes[shape.size()]);
        shape.push_back(which < own.size() ? own.at(which) : size_within(axis, 1));
    }
    std::vector<double> values = arranged(picture, axes, shape, flags);
    if (!type.is_real()) {
        std::ranges::transform(values, values.begin(), [](double value) { return std::round(value); });
    }
    return {tensor_that_holds(type, shape, values), treatment};
}

}  // namespace opennpu
