#include "formats/ep_context.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/foreign_bundle.hpp"

// The protobuf library would read the whole model into memory, and refuse one past 2 GiB, for the five fields we need.
namespace opennpu {
namespace {

constexpr std::size_t kMostFields = std::size_t{1} << 22U;
constexpr std::size_t kLongestFileName = 4096;

/// The numbers of ONNX's fields.
enum Field : std::uint64_t { Graph = 7, Node = 1, OperationType = 4, Attribute = 5, Name = 1, Integer = 3, Text = 4 };

[[noreturn]] void refuse_model(const std::string& why) {
    throw Error("The ONNX model cannot be read.", why, "copy the file again, or have ONNX Runtime write it again.");
}

class Fields {
public:
    /// Calls `visit(field, number, bytes)`. A field has one of the two.
    template <class Visit>
    void for_each(const Source& message, Visit visit) {
        for (std::uint64_t offset = 0; offset < message.size();) {
            if (++seen_ > kMostFields) {
                refuse_model(fmt::format("it has more than the limit of {} fields.", kMostFields));
            }
            const std::uint64_t tag = varint(message, offset);
            const std::uint64_t kind = tag % 8;
            if (kind > 2 && kind != 5) {
                refuse_model("it is not protobuf.");
            }
            const std::uint64_t number = kind == 0 || kind == 2 ? varint(message, offset) : 0;
            const std::uint64_t size = std::array<std::uint64_t, 6>{0, 8, number, 0, 0, 4}.at(kind);
            if (size > message.size() - offset) {
                refuse_model("it was cut short.");
            }
            visit(tag / 8, number, message.slice(offset, size));
            offset += size;
        }
    }

private:
    static std::uint64_t varint(const Source& message, std::uint64_t& offset) {
        const std::string bytes = message.read(offset, std::min<std::uint64_t>(10, message.size() - offset));
        std::uint64_t value = 0;
        for (std::size_t index = 0; index < bytes.size(); ++index) {
            const auto byte = static_cast<std::uint8_t>(bytes[index]);
            value |= std::uint64_t{byte & 0x7fU} << (7 * index);
            if (byte < 0x80) {
                offset += index + 1;
                return value;
            }
        }
        refuse_model("it was cut short.");
    }

    std::size_t seen_ = 0;
};

bool holds(const Source& field, std::string_view text) {
    return field.size() == text.size() && field.starts_with(text);
}

std::string file_name_in(const Source& field) {
    std::string name = field.read(0, std::min<std::uint64_t>(field.size(), kLongestFileName));
    const std::filesystem::path path = std::filesystem::path(name).lexically_normal();
    if (field.size() > kLongestFileName || name.find('\0') != std::string::npos || path.is_absolute() ||
        *path.begin() == "..") {
        refuse_model(fmt::format("its context {} is not a file in its folder.", quote(name)));
    }
    return name;
}

std::optional<EpContext> context_of(Fields& fields, const Source& node) {
    bool is_context = false;
    fields.for_each(node, [&](std::uint64_t field, std::uint64_t /*number*/, const Source& bytes) {
        is_context = is_context || (field == OperationType && holds(bytes, "EPContext"));
    });
    std::optional<Source> context;
    bool is_embedded = true;
    bool is_openvinos = false;
    const auto take = [&](const Source& attribute) {
        Source name = attribute.slice(0, 0);
        Source text = name;
        std::uint64_t integer = 0;
        fields.for_each(attribute, [&](std::uint64_t field, std::uint64_t number, const Source& bytes) {
            name = field == Name ? bytes : name;
            text = field == Text ? bytes : text;
            integer = field == Integer ? number : integer;
        });
        context = holds(name, "ep_cache_context") ? text : context;
        is_embedded = holds(name, "embed_mode") ? integer != 0 : is_embedded;
        is_openvinos = holds(name, "source") ? text.starts_with("OpenVINO") : is_openvinos;
    };
    if (is_context) {
        fields.for_each(node, [&](std::uint64_t field, std::uint64_t /*number*/, const Source& bytes) {
            if (field == Attribute) {
                take(bytes);
            }
        });
    }
    if (!is_openvinos || !context || context->size() == 0) {  // Nodes that share one context leave it to the first.
        return std::nullopt;
    }
    return is_embedded ? EpContext(*context) : EpContext(file_name_in(*context));
}

}  // namespace

std::vector<EpContext> read_ep_contexts(const Source& file) {
    std::vector<EpContext> contexts;
    if (!file.starts_with("\x08")) {  // A model starts with its IR version.
        return contexts;
    }
    Fields fields;
    const auto take_node = [&](std::uint64_t field, std::uint64_t /*number*/, const Source& node) {
        if (auto context = field == Node ? context_of(fields, node) : std::nullopt) {
            contexts.push_back(std::move(*context));
        }
        if (contexts.size() > kMostMembers) {
            refuse_model(fmt::format("it has more than the limit of {} contexts.", kMostMembers));
        }
    };
    fields.for_each(file, [&](std::uint64_t field, std::uint64_t /*number*/, const Source& graph) {
        if (field == Graph) {
            fields.for_each(graph, take_node);
        }
    });
    return contexts;
}

}  // namespace opennpu
