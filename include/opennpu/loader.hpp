// Loads an OpenNPU bundle or a blob on any ov::Core, under Intel's NPU plugin or OpenNPU's.
//
//     opennpu::LoadedModel model = opennpu::load(core, "model.bundle");
//     auto request = model.create_infer_request();
//
// This file can be copied into an application by itself. It needs C++17 and OpenVINO 2025.4 to 2026.5, and nothing else
// to link. It is part of OpenNPU, under the Apache License 2.0. There, docs/loading.md is its manual, docs/formats.md
// has the bytes that it reads, and python/opennpu/loader.py is its twin for Python.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <functional>
#include <future>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <openvino/op/constant.hpp>
#include <openvino/op/parameter.hpp>
#include <openvino/op/util/multi_subgraph_base.hpp>
#include <openvino/runtime/core.hpp>
#include <optional>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace opennpu {

/// Why a file was refused, or a member passed over. docs/loading.md describes each.
enum class LoadProblem : std::uint8_t {
    Unreadable,
    Damaged,
    UnsupportedFormat,
    MixedModels,
    NoDevice,
    DeviceLost,
    Unfit,
    Encrypted,
    WrongWeights,
    Refused,
    Outranked,
    Shape,
};

/// A member's number, as `opennpu inspect` lists them from 0. Nothing stands for the portable model.
using MemberIndex = std::optional<std::size_t>;

namespace loader_detail {

inline std::string name_of(MemberIndex member) {
    return member ? "member " + std::to_string(*member) : "the portable model";
}

}  // namespace loader_detail

/// A member that was not taken.
struct PassedOver {
    MemberIndex member;
    LoadProblem kind;
    std::string reason;

    std::string text() const { return loader_detail::name_of(member) + ": " + reason; }
};

/// Which member was taken, and why. A single blob counts as member 0.
struct LoadReport {
    MemberIndex member;
    std::string requirements;
    /// 0 if no member records it.
    std::uint64_t fingerprint = 0;
    std::string reason;
    std::vector<PassedOver> passed_over;
    std::vector<std::string> notes;

    std::string text() const {
        std::string lines = "Took " + loader_detail::name_of(member) + ": " + reason;
        for (const PassedOver& each : passed_over) {
            lines += "\nPassed over " + each.text();
        }
        for (const std::string& note : notes) {
            lines += "\nNote: " + note;
        }
        return lines;
    }
};

/// Says what was refused, why, and what to try. `what()` has all three for people, and `kind` is for code.
class LoadError : public std::runtime_error {
public:
    LoadError(LoadProblem problem, std::string what, std::string why, std::string remedy,
              std::vector<PassedOver> members = {})
        : std::runtime_error(what + "\nDetail: " + why + "\nHint: " + remedy),
          kind(problem),
          summary(std::move(what)),
          detail(std::move(why)),
          hint(std::move(remedy)),
          passed_over(std::move(members)) {}

    LoadProblem kind;
    std::string summary;
    std::string detail;
    std::string hint;
    std::vector<PassedOver> passed_over;
};

namespace loader_detail {

using Bytes = std::string_view;
using U64 = std::uint64_t;

inline constexpr std::size_t kPage = 4096;
inline constexpr U64 kNoLimit = ~U64{0};
inline constexpr U64 kMostPorts = 1U << 16U;
inline constexpr U64 kLongestTrailer = 16U << 20U;
inline constexpr const char* kCallbacksKey = "CACHE_ENCRYPTION_CALLBACKS";
inline constexpr const char* kShapeKey = "OPENNPU_SHAPE";

inline bool starts_with(Bytes bytes, Bytes start) { return bytes.substr(0, start.size()) == start; }
inline bool ends_with(Bytes bytes, Bytes end) {
    return bytes.size() >= end.size() && bytes.substr(bytes.size() - end.size()) == end;
}

/// The formats are little-endian, and so is every processor that has an NPU.
template <class Number>
U64 number_at(const void* address, std::size_t offset = 0) {
    Number value = 0;
    std::memcpy(&value, static_cast<const char*>(address) + offset, sizeof(value));
    return value;
}

template <class Number>
std::string bytes_of(Number value) {
    return std::string(reinterpret_cast<const char*>(&value), sizeof(value));
}

// XXH3 with 64 bits, no seed and the default secret, after doc/xxhash_spec.md in Cyan4973/xxHash.
namespace xxh3 {

inline constexpr std::array<U64, 3> kPrime32{0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D};
inline constexpr std::array<U64, 5> kPrime64{0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9,
                                             0x85EBCA77C2B2AE63, 0x27D4EB2F165667C5};
inline constexpr std::array<U64, 2> kMixers{0x165667919E3779F9, 0x9FB21C651E98DF25};
inline constexpr std::array<U64, 24> kSecret{
    0xBE4BA423396CFEB8, 0x1CAD21F72C81017C, 0xDB979083E96DD4DE, 0x1F67B3B7A4A44072, 0x78E5C0CC4EE679CB,
    0x2172FFCC7DD05A82, 0x8E2443F7744608B8, 0x4C263A81E69035E0, 0xCB00C391BB52283C, 0xA32E531B8B65D088,
    0x4EF90DA297486471, 0xD8ACDEA946EF1938, 0x3F349CE33F76FAA8, 0x1D4F0BC7C7BBDCF9, 0x3159B4CD4BE0518A,
    0x647378D9C97E9FC8, 0xC3EBD33483ACC5EA, 0xEB6313FAFFA081C5, 0x49DAF0B751DD0D17, 0x9E68D429265516D3,
    0xFCA1477D58BE162B, 0xCE31D07AD1B8F88F, 0x280416958F3ACB45, 0x7E404BBBCAFBD7AF};
inline constexpr U64 kLowHalf = 0xFFFFFFFF;

inline U64 secret(std::size_t offset) { return number_at<U64>(kSecret.data(), offset); }
inline U64 rotated(U64 value, unsigned bits) { return (value << bits) | (value >> (64 - bits)); }
inline U64 shift_mixed(U64 value, unsigned bits) { return value ^ (value >> bits); }
inline U64 avalanche(U64 value) { return shift_mixed(shift_mixed(value, 37) * kMixers[0], 32); }
inline U64 avalanche_of_xxh64(U64 value) {
    return shift_mixed(shift_mixed(shift_mixed(value, 33) * kPrime64[1], 29) * kPrime64[2], 32);
}

/// The two halves of the 128-bit product, joined by exclusive or. Standard C++ has no such product.
inline U64 folded_product(U64 one, U64 other) {
    const U64 first = (one >> 32U) * (other & kLowHalf) + (((one & kLowHalf) * (other & kLowHalf)) >> 32U);
    const U64 second = (one & kLowHalf) * (other >> 32U) + (first & kLowHalf);
    return (one * other) ^ ((one >> 32U) * (other >> 32U) + (first >> 32U) + (second >> 32U));
}

inline U64 up_to_16(const char* data, std::size_t size) {
    if (size == 0) {
        return avalanche_of_xxh64(secret(56) ^ secret(64));
    }
    if (size <= 3) {
        const auto byte = [&](std::size_t offset) { return number_at<std::uint8_t>(data, offset); };
        const U64 joined = byte(size - 1) | size << 8U | byte(0) << 16U | byte(size / 2) << 24U;
        return avalanche_of_xxh64(joined ^ ((secret(0) ^ secret(4)) & kLowHalf));
    }
    if (size <= 8) {
        U64 value = number_at<std::uint32_t>(data, size - 4) | number_at<std::uint32_t>(data) << 32U;
        value ^= secret(8) ^ secret(16);
        value = (value ^ rotated(value, 49) ^ rotated(value, 24)) * kMixers[1];
        return shift_mixed((value ^ ((value >> 35U) + size)) * kMixers[1], 28);
    }
    const U64 low = number_at<U64>(data) ^ secret(24) ^ secret(32);
    const U64 high = number_at<U64>(data, size - 8) ^ secret(40) ^ secret(48);
    std::string reversed = bytes_of(low);
    std::reverse(reversed.begin(), reversed.end());
    return avalanche(size + number_at<U64>(reversed.data()) + high + folded_product(low, high));
}

inline U64 mixed_16(const void* data, std::size_t offset, std::size_t key) {
    return folded_product(number_at<U64>(data, offset) ^ secret(key),
                          number_at<U64>(data, offset + 8) ^ secret(key + 8));
}

inline U64 up_to_240(const char* data, std::size_t size) {
    U64 sum = size * kPrime64[0];
    if (size <= 128) {
        for (std::size_t round = 0; round <= (size - 1) / 32; ++round) {
            sum += mixed_16(data, 16 * round, 32 * round) + mixed_16(data, size - 16 * (round + 1), 32 * round + 16);
        }
        return avalanche(sum);
    }
    for (std::size_t at = 0; at + 16 <= size; at += 16) {
        sum += mixed_16(data, at, at < 128 ? at : at - 125);
        sum = at == 112 ? avalanche(sum) : sum;
    }
    return avalanche(sum + mixed_16(data, size - 16, 119));
}

/// Adds stripes of 64 bytes, the first of them under the secret at `key`. Two neighbouring lanes exchange their values
/// and touch no others, so each pair takes all stripes in turn, and stays in registers.
inline void accumulate(std::array<U64, 8>& lanes, const char* data, std::size_t stripes, std::size_t key) {
    for (std::size_t lane = 0; lane < lanes.size(); lane += 2) {
        U64 even = lanes[lane];
        U64 odd = lanes[lane + 1];
        for (std::size_t stripe = 0; stripe < stripes; ++stripe) {
            const U64 first = number_at<U64>(data, 64 * stripe + 8 * lane);
            const U64 second = number_at<U64>(data, 64 * stripe + 8 * lane + 8);
            const U64 first_keyed = first ^ secret(key + 8 * (stripe + lane));
            const U64 second_keyed = second ^ secret(key + 8 * (stripe + lane + 1));
            even += second + (first_keyed & kLowHalf) * (first_keyed >> 32U);
            odd += first + (second_keyed & kLowHalf) * (second_keyed >> 32U);
        }
        lanes[lane] = even;
        lanes[lane + 1] = odd;
    }
}

inline U64 above_240(const char* data, std::size_t size) {
    std::array<U64, 8> lanes{kPrime32[2], kPrime64[0], kPrime64[1], kPrime64[2],
                             kPrime64[3], kPrime32[1], kPrime64[4], kPrime32[0]};
    std::size_t at = 0;
    for (; size - at > 1024; at += 1024) {
        accumulate(lanes, data + at, 16, 0);
        for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
            lanes[lane] = (shift_mixed(lanes[lane], 47) ^ secret(128 + 8 * lane)) * kPrime32[0];
        }
    }
    accumulate(lanes, data + at, (size - at - 1) / 64, 0);
    accumulate(lanes, data + size - 64, 1, 121);
    U64 sum = size * kPrime64[0];
    for (std::size_t offset = 0; offset < 64; offset += 16) {
        sum += mixed_16(lanes.data(), offset, 11 + offset);
    }
    return avalanche(sum);
}

}  // namespace xxh3

inline U64 checksum(Bytes bytes) {
    if (bytes.size() > 240) {
        return xxh3::above_240(bytes.data(), bytes.size());
    }
    return (bytes.size() > 16 ? xxh3::up_to_240 : xxh3::up_to_16)(bytes.data(), bytes.size());
}

// Errors.

inline LoadError damaged(const std::string& why) {
    return {LoadProblem::Damaged, "The file is damaged.", why, "copy it again, or compile the model again."};
}

inline LoadError unsupported(const std::string& why) {
    return {LoadProblem::UnsupportedFormat, "The format is not supported.", why, "update OpenVINO and this loader."};
}

/// An error of OpenVINO's on one line, without the places in its source.
inline std::string words_of(const std::exception& error) {
    std::istringstream lines(error.what());
    std::string words;
    for (std::string line; std::getline(lines, line);) {
        if (!line.empty() && !starts_with(line, "Exception from ")) {
            words += (words.empty() ? "" : " ") + line;
        }
    }
    return words;
}

/// Does the work, and turns any other error than ours into a `LoadError`.
template <class Work>
auto refusing(LoadProblem kind, const std::string& summary, const std::string& hint, const Work& work) {
    try {
        return work();
    } catch (const LoadError&) {
        throw;
    } catch (const std::exception& error) {
        // Only text passes through OpenVINO's core, and both plugins put the name of Level Zero's code into it.
        if (Bytes(error.what()).find("ZE_RESULT_ERROR_DEVICE_LOST") != Bytes::npos) {
            throw LoadError(LoadProblem::DeviceLost, "The NPU was lost.", words_of(error),
                            "release the core and its models, and load the file with a new core.");
        }
        throw LoadError(kind, summary, words_of(error), hint);
    }
}

/// After a refusal by OpenNPU's plugin, runs the checks that were left to it, so that the error has their kind.
template <class Checks, class Work>
auto explained_by(const Checks& checks, const Work& work) {
    try {
        return work();
    } catch (const LoadError& error) {
        if (error.kind == LoadProblem::Refused) {
            checks();
        }
        throw;
    }
}

// The formats.

/// A cursor that checks each length and count before it is used.
class Reader {
public:
    explicit Reader(Bytes data, U64 start = 0) : data_(data) { take(start); }

    Bytes take(U64 size) {
        if (size > data_.size() - at_) {
            throw damaged("a field of " + std::to_string(size) + " bytes at offset " + std::to_string(at_) +
                          " passes the end, at " + std::to_string(data_.size()) + ".");
        }
        const Bytes field = data_.substr(at_, static_cast<std::size_t>(size));
        at_ += field.size();
        return field;
    }

    U64 number(std::size_t size, U64 most = kNoLimit) {
        U64 value = 0;
        std::memcpy(&value, take(size).data(), size);
        if (value > most) {
            throw damaged("a field has the value " + std::to_string(value) + ", and its limit is " +
                          std::to_string(most) + ".");
        }
        return value;
    }

    Bytes text(std::size_t size = 4) { return take(number(size)); }

    /// The vector grows only as items are read, so a false count allocates nothing.
    template <class Read>
    auto items(U64 count, const Read& read) {
        std::vector<decltype(read())> all;
        while (all.size() < count) {
            all.push_back(read());
        }
        return all;
    }

    std::vector<Bytes> texts(U64 count, std::size_t size = 4) {
        return items(count, [&] { return text(size); });
    }

    std::size_t at() const { return at_; }
    Bytes rest() const { return data_.substr(at_); }

private:
    Bytes data_;
    std::size_t at_ = 0;
};

struct Port {
    Bytes name;
    Bytes node;
    std::vector<Bytes> tensor_names;
    Bytes type;
    std::vector<ov::Dimension> shape;

    static Port read(Reader& reader) {
        const auto dimension = [&] {
            const auto least = static_cast<std::int64_t>(reader.number(8));
            const auto most = static_cast<std::int64_t>(reader.number(8));
            if (least < 0 || (most < least && most != -1)) {
                throw damaged("a dimension runs from " + std::to_string(least) + " to " + std::to_string(most) + ".");
            }
            return ov::Dimension(least, most);
        };
        // The items in braces are evaluated in their order.
        return {reader.text(), reader.text(), reader.texts(reader.number(4, kMostPorts)), reader.text(),
                reader.items(reader.number(4, 64), dimension)};
    }

    static std::vector<Port> read_list(Reader& reader) {
        return reader.items(reader.number(4, kMostPorts), [&] { return read(reader); });
    }

    std::string shape_text() const {
        std::string text;
        for (const ov::Dimension& size : shape) {
            // OpenVINO leaves out a lower bound of 0, and the plugin spells it.
            const bool starts_at_zero = size.get_min_length() == 0 && size.get_max_length() > 0;
            text += (text.empty() ? "" : ",") +
                    (starts_at_zero ? "0.." + std::to_string(size.get_max_length()) : size.to_string());
        }
        return "[" + text + "]";
    }

    ov::element::Type element_type() const {
        return refusing(LoadProblem::UnsupportedFormat, "The type of a port is not supported.", "update OpenVINO.",
                        [&] { return ov::element::Type(std::string(type)); });
    }
};

/// The inputs and the outputs.
using Ports = std::array<std::vector<Port>, 2>;

inline Ports read_summary(Reader& reader) {
    reader.text();
    reader.texts(2 * reader.number(4, kMostPorts));
    Ports ports;
    for (std::vector<Port>& side : ports) {
        side = Port::read_list(reader);
    }
    return ports;
}

struct WeightRange {
    U64 offset;
    U64 size;
};

/// What OpenNPU records in a blob. Intel's plugin writes none.
struct Block {
    Block(Reader reader, U64 version) : payload_checksum(reader.number(8)) {
        reader.texts(2);  // The writer, and the type of compiler.
        ports = read_summary(reader);
        if (version >= 2) {
            reader.texts(reader.number(4, kMostPorts));
            outside_checksum = reader.number(8);
        }
        if (version >= 3) {
            fingerprint = reader.number(8);
            reader.take(8);
            inside_ranges = reader.items(reader.number(4, 1U << 19U), [&] {
                return WeightRange{reader.number(8), reader.number(8)};
            });
            inside_checksum = reader.number(8);
        }
    }

    U64 payload_checksum;
    Ports ports;
    U64 outside_checksum = 0;
    U64 fingerprint = 0;
    std::vector<WeightRange> inside_ranges;
    U64 inside_checksum = 0;
};

/// The numbers in a text, such as those of a version.
using Numbers = std::vector<U64>;

inline Numbers numbers_in(Bytes text) {
    constexpr Bytes kDigits = "0123456789";
    Numbers numbers;
    for (std::size_t at = text.find_first_of(kDigits); at != Bytes::npos; at = text.find_first_of(kDigits, at)) {
        numbers.push_back(std::stoull(std::string(text.substr(at, 9))));
        at = text.find_first_not_of(kDigits, at);
    }
    return numbers;
}

/// A blob whose trailer has been read. Its payload has not been verified.
class Blob {
public:
    explicit Blob(Bytes whole) : data(whole) {
        if (data.size() < 13 || !ends_with(data, "OVNPU")) {
            throw LoadError(LoadProblem::Damaged, "This is no bundle and no whole NPU blob.", "it lacks their magic.",
                            "copy the file again. Pass a raw, NPUW or HETERO blob to import_model.");
        }
        const std::size_t end = data.size() - 13;
        payload = Reader(data).take(Reader(data, end).number(8, end));
        Bytes trailer = data.substr(payload.size(), end - payload.size());
        if (payload.empty() || trailer.size() > kLongestTrailer) {
            throw damaged("it has " + std::to_string(payload.size()) + " bytes of payload and " +
                          std::to_string(trailer.size()) + " of metadata.");
        }
        if (trailer.size() >= 24 && ends_with(trailer, "OpenNPU.")) {
            const Bytes body = trailer.substr(0, trailer.size() - 24);
            Reader footer(trailer, body.size());
            const U64 start = body.size() - footer.number(4, body.size());
            const U64 version = footer.number(4);
            if (footer.number(8) != checksum(trailer.substr(0, trailer.size() - 16))) {
                throw damaged("the checksum of its metadata does not match.");
            }
            block = Block(Reader(body, start), version);
            trailer = Reader(trailer).take(start);
        }
        read_metadata(trailer);
    }

    /// The trailer of the plain graph, as Intel's plugin of that release reads one. Nothing if its own will do.
    std::optional<std::string> trailer_for(const Numbers& release, std::size_t payload_size, bool is_split) const {
        U64 minor = (std::min)(minor_, U64{release < Numbers{2026, 4} ? 6U : 7U});
        minor = (std::min)(minor, U64{release < Numbers{2026, 2} ? 3U : 7U});
        if (type_ != 0 && minor < 7) {
            throw unsupported("it is host-executed, which needs OpenVINO 2026.4.");
        }
        if (minor == minor_ && !is_split && !is_encrypted && release >= Numbers{2026}) {
            return std::nullopt;
        }
        std::string head;
        // OpenVINO 2025.4 takes only blobs that name its own release.
        for (const U64 part : {minor, U64{2}, release.at(0), release.at(1), release.at(2)}) {
            head += bytes_of(static_cast<std::uint16_t>(part));
        }
        std::array<std::string, 8> fields;
        std::copy(fields_.begin(), fields_.end(), fields.begin());
        fields[0] = head;
        fields[3] = is_split ? std::string(16, '\0') : fields[3];  // The layouts of a split blob are not the graph's.
        fields[5] = std::string(1, '\0');                          // It is no longer encrypted.
        return std::accumulate(fields.begin(), fields.begin() + static_cast<std::ptrdiff_t>(minor) + 1, std::string()) +
               bytes_of<U64>(payload_size) + "OVNPU";
    }

    Bytes data;
    Bytes payload;
    std::optional<Block> block;
    std::vector<U64> init_sizes;
    std::array<std::vector<Bytes>, 2> layouts;
    bool is_encrypted = false;
    Bytes descriptor;

private:
    void read_metadata(Bytes metadata) {
        Reader reader(metadata);
        minor_ = reader.number(2);
        if (const U64 major = reader.number(2); major != 2 || minor_ > 7) {
            throw unsupported("its metadata has version " + std::to_string(major) + "." + std::to_string(minor_) +
                              ", and this loader reads 2.0 to 2.7.");
        }
        for (std::size_t since = 0; since <= minor_; ++since) {
            const std::size_t start = reader.at();
            read_field(reader, since);
            fields_.at(since) = metadata.substr(start, reader.at() - start);
        }
        if (reader.rest().find_first_not_of('\0') != Bytes::npos) {
            throw damaged("what follows its metadata is neither padding nor OpenNPU's block.");
        }
    }

    /// Reads what that minor version has added to the metadata.
    void read_field(Reader& reader, std::size_t since) {
        if (since == 1) {
            init_sizes = reader.items(reader.number(8, 4096), [&] { return reader.number(8); });
        } else if (since == 2) {
            if (const auto batch = static_cast<std::int64_t>(reader.number(8)); batch < -1 || batch > 4096) {
                throw damaged("its batch is " + std::to_string(batch) + ".");
            }
        } else if (since == 3) {
            const std::array<U64, 2> counts{reader.number(8, kMostPorts), reader.number(8, kMostPorts)};
            layouts = {reader.texts(counts[0], 2), reader.texts(counts[1], 2)};
        } else if (since == 5) {
            is_encrypted = reader.number(1) != 0;
        } else if (since == 6) {
            descriptor = reader.take(reader.number(8, 1U << 16U));
            descriptor = descriptor.substr(0, descriptor.find('\0'));
        } else if (since == 7) {
            type_ = reader.number(1, 2);
        } else {
            reader.take(since == 0 ? 6 : 4);  // The release of OpenVINO, or of the compiler.
        }
    }

    U64 minor_ = 0;
    U64 type_ = 0;
    /// The bytes that each minor version has added.
    std::array<Bytes, 8> fields_;
};

/// The items of requirements, without those that are optional. A list keeps its brackets.
inline std::map<Bytes, Bytes> items_of(Bytes text) {
    std::map<Bytes, Bytes> items;
    int depth = 0;
    for (std::size_t at = 0, start = 0; at <= text.size(); ++at) {
        const char letter = at < text.size() ? text[at] : ';';
        depth += static_cast<int>(letter == '[' || letter == '{') - static_cast<int>(letter == ']' || letter == '}');
        if (letter == ';' && depth == 0) {
            const Bytes item = text.substr(start, at - start);
            const Bytes name = item.substr(0, item.find('='));
            start = at + 1;
            if (!name.empty() && name[0] != '{') {
                items[name] = item.substr((std::min)(name.size() + 1, item.size()));
            }
        }
    }
    return items;
}

/// What a descriptor asks of a machine. Only the driver can judge its ELF and firmware versions.
struct Needs {
    explicit Needs(Bytes descriptor) {
        for (const auto& [name, value] : items_of(descriptor)) {
            if (name == "npu") {
                platform = value;
            } else if (name == "t") {
                tiles = numbers_in(value).empty() ? 0 : numbers_in(value)[0];
            } else if (name == "compiler") {
                compiler = numbers_in(value);
            } else if (name == "virtual") {
                is_real = value != "1";
            } else if (name != "elf" && name != "mi") {
                unknown.append(unknown.empty() ? "" : ", ").append(name);
            }
        }
    }

    std::string platform;
    U64 tiles = 0;
    Numbers compiler;
    bool is_real = true;
    std::string unknown;
};

struct Part {
    Bytes data;
    U64 recorded = 0;

    Bytes verified(const std::string& name) const {
        if (checksum(data) != recorded) {
            throw damaged("the checksum of " + name + " does not match.");
        }
        return data;
    }
};

struct Member {
    Bytes requirements;
    Needs needs;
    bool takes_portable_weights = false;
    std::optional<U64> payload_checksum = std::nullopt;
    /// It has either a blob, or the error that its trailer has given.
    std::optional<Blob> blob = std::nullopt;
    std::exception_ptr error = nullptr;
    std::size_t shape = 0;

    static Member read(Reader& index, U64 version) {
        const Bytes text = index.take(index.number(4, 1U << 17U));
        const Bytes list = items_of(text)["desc"];
        Member member{text, Needs(list.size() < 2 ? Bytes() : list.substr(1, list.size() - 2))};
        member.takes_portable_weights = index.number(1, 1) == 1;
        member.shape = version == 2 ? static_cast<std::size_t>(index.number(4)) : 0;
        return member;
    }

    /// A damaged trailer spoils only its own member.
    void read_trailer(const Part& payload, const Part& trailer) {
        payload_checksum = payload.recorded;
        try {
            Blob found(Bytes(payload.data.data(), payload.data.size() + trailer.verified("its metadata").size()));
            if (found.payload.size() != payload.data.size() ||
                (found.block && found.block->payload_checksum != payload.recorded)) {
                throw damaged("its metadata belongs to another payload.");
            }
            blob = std::move(found);
        } catch (const LoadError&) {
            error = std::current_exception();
        }
    }
};

struct Portable {
    std::map<Bytes, Bytes> options;
    bool is_encrypted = false;
    /// One for each shape. They share the weights.
    std::vector<Part> xmls;
    Part weights;
};

/// A bundle's index, or a single blob as its only member. It points into the file.
class Contents {
public:
    explicit Contents(Bytes file) : is_bundle(starts_with(file, "OpenNPUb")) {
        if (is_bundle) {
            read_bundle(file);
        } else {
            const Blob blob(file);
            const auto recorded = blob.block ? std::optional<U64>(blob.block->payload_checksum) : std::nullopt;
            members.push_back({blob.descriptor, Needs(blob.descriptor), false, recorded, blob});
        }
        for (const Member& member : members) {
            const U64 own = member.blob && member.blob->block ? member.blob->block->fingerprint : 0;
            if (own != 0 && fingerprint != 0 && own != fingerprint) {
                throw LoadError(LoadProblem::MixedModels, "The bundle's members are of different models.",
                                "their fingerprints differ.", "make it again.");
            }
            fingerprint = own != 0 ? own : fingerprint;
        }
    }

    bool is_bundle;
    /// The inputs of each shape. Empty for a bundle of one shape, which does not record them.
    std::vector<std::vector<Port>> shapes;
    std::vector<Member> members;
    std::optional<Portable> portable;
    U64 fingerprint = 0;

private:
    void read_members(Reader& index, U64 version) {
        if (version == 2) {
            shapes = index.items(index.number(4, 256), [&] { return Port::read_list(index); });
        }
        members = index.items(index.number(4, 256), [&] { return Member::read(index, version); });
        std::set<std::size_t> used;
        for (const Member& member : members) {
            used.insert(member.shape);
        }
        if (version == 2 && (shapes.size() < 2 || used.size() != shapes.size() || *used.rbegin() >= shapes.size())) {
            throw damaged("its index contradicts itself.");
        }
    }

    void read_bundle(Bytes file) {
        Reader reader(file, 8);
        const U64 version = reader.number(4);
        if (version != 1 && version != 2) {
            throw unsupported("the bundle has version " + std::to_string(version) + ", and this loader reads 1 and 2.");
        }
        const U64 size = reader.number(4, kLongestTrailer);
        const U64 recorded = reader.number(8);
        Reader index(Part{reader.take(size), recorded}.verified("its index"));
        const auto next_part = [&](std::size_t alignment) {
            reader.take((alignment - reader.at() % alignment) % alignment);
            return Part{reader.take(index.number(8)), index.number(8)};
        };
        read_members(index, version);
        if (index.number(1, 1) == 1) {
            Portable model;
            for (U64 left = index.number(4, 1024); left > 0; --left) {
                const Bytes key = index.text();
                model.options[key] = index.text();
            }
            model.is_encrypted = index.number(1, 1) == 1;
            portable = std::move(model);
        }
        for (Member& member : members) {
            const Part payload = next_part(kPage);
            member.read_trailer(payload, next_part(1));
            if (member.takes_portable_weights && !portable) {
                throw damaged("its index contradicts itself.");
            }
        }
        if (portable) {
            portable->xmls = index.items(shapes.empty() ? 1 : shapes.size(), [&] { return next_part(kPage); });
            portable->weights = next_part(kPage);
        }
        if (members.empty() || !index.rest().empty() || reader.rest() != "OpenNPUb") {
            throw damaged("it does not end where its index says.");
        }
    }
};

/// A tensor of a split model. Stage 0 has the inputs, and 1 to 3 the outputs of the three steps.
struct Wire {
    std::size_t stage;
    std::size_t index;
};

struct Wiring {
    /// The source of each input of the three steps, and then of each output of the model.
    std::array<std::vector<Wire>, 4> sources;
    /// Tensors of i32 that stand for unsigned ones, and so must have no negative value.
    std::vector<Wire> guards;
};

/// What the CPU does around the graph of a split model.
struct Steps {
    explicit Steps(Bytes payload) {
        Reader head(payload, 8);
        if (const U64 version = head.number(4); version != 1) {
            throw unsupported("its steps have version " + std::to_string(version) + ", and this loader reads 1.");
        }
        size = static_cast<std::size_t>(head.number(8, payload.size() - 1));
        if (size % kPage != 0) {
            throw damaged("its steps do not end on a page.");
        }
        Reader reader(payload.substr(0, size), head.at());
        const auto wires = [&](U64 latest) {
            return reader.items(reader.number(4, kMostPorts), [&] {
                return Wire{static_cast<std::size_t>(reader.number(1, latest)),
                            static_cast<std::size_t>(reader.number(4))};
            });
        };
        wiring = {{wires(0), wires(1), wires(2), wires(3)}, wires(3)};
        models = reader.texts(4, 8);
    }

    std::size_t size = 0;
    Wiring wiring;
    /// The XML and the weights of the first step, then those of the last.
    std::vector<Bytes> models;
};

/// The name and the bits of each input of a graph.
using GraphInputs = std::vector<std::pair<Bytes, U64>>;

/// Reads the records that Intel's compiler writes. A type that is not known here has 0 bits.
inline GraphInputs inputs_of_elf(Bytes elf) {
    constexpr std::array<U64, 23> kBitsByCode{0, 64, 32, 16, 8, 64, 32, 16, 8, 64, 32, 16,
                                              8, 4,  0,  0,  1, 0,  0,  16, 4, 8,  8};
    Reader table(elf, Reader(elf, 40).number(8));
    for (U64 left = Reader(elf, 60).number(2); left > 0; --left) {
        const Bytes entry = table.take(64);
        if (Reader(entry, 4).number(4) != 0x8AAAAAAA) {
            continue;
        }
        // The metadata is a chain of records, and the third has the inputs.
        const Bytes section = Reader(elf, Reader(entry, 24).number(8)).take(Reader(entry, 32).number(8));
        Bytes header = Reader(section).take(32);
        for (int link = 0; link < 2; ++link) {
            header = Reader(section, Reader(header, 8).number(8)).take(32);
        }
        Reader records(section, Reader(header).number(8));
        return records.items(Reader(header, 16).number(8), [&] {
            const Bytes record = records.take(384);
            const U64 code = Reader(record, 368).number(4);
            U64 bits = code < kBitsByCode.size() ? kBitsByCode.at(static_cast<std::size_t>(code)) : 0;
            for (U64 axis = 0; axis < Reader(record, 372).number(4, 8); ++axis) {
                bits *= Reader(record, 72 + 4 * axis).number(4);
            }
            const Bytes name = record.substr(104, 256);
            return std::pair<Bytes, U64>(name.substr(0, name.find('\0')), bits);
        });
    }
    return {};
}

inline GraphInputs inputs_of_virtual(Bytes payload) {
    Reader reader(payload, 56);
    reader.text();
    const Ports ports = read_summary(reader);
    GraphInputs inputs;
    for (const Port& port : ports[0]) {
        U64 bits = port.element_type().bitwidth();
        for (const ov::Dimension& size : port.shape) {
            bits *= static_cast<U64>(size.get_max_length());
        }
        inputs.emplace_back(port.name, bits);
    }
    return inputs;
}

/// The weights that the init graphs at the end of a payload read.
inline std::vector<WeightRange> weights_read_by(Bytes payload, const std::vector<U64>& init_sizes) {
    constexpr Bytes kPrefix = "vpux_ow_";
    std::vector<WeightRange> ranges;
    Reader inits(payload, payload.size() - std::accumulate(init_sizes.begin(), init_sizes.end(), U64{0}));
    for (const U64 size : init_sizes) {
        const Bytes init = inits.take(size);
        for (const auto& [name, bits] : starts_with(init, "OpenNPUv") ? inputs_of_virtual(init) : inputs_of_elf(init)) {
            U64 offset = 0;
            if (starts_with(name, kPrefix) && std::istringstream(std::string(name.substr(kPrefix.size()))) >> offset) {
                ranges.push_back({offset, (bits + 7) / 8});
            }
        }
    }
    return ranges;
}

inline void require_weights(Bytes weights, const std::vector<WeightRange>& ranges, U64 recorded) {
    std::map<U64, U64> sums;
    for (const WeightRange& range : ranges) {
        const auto offset = static_cast<std::size_t>((std::min)(range.offset, U64{weights.size()}));
        sums[range.offset] = checksum(weights.substr(offset, static_cast<std::size_t>(range.size)));
    }
    std::string all;
    for (const auto& [offset, sum] : sums) {
        all += bytes_of(offset) + bytes_of(sum);
    }
    if (recorded != 0 && checksum(all) != recorded) {
        throw LoadError(LoadProblem::WrongWeights, "The weights are not this blob's.", "their checksum differs.",
                        "pass the very weights that the blob was compiled from.");
    }
}

// The choice of a shape.

/// Like the plugin, this also trims what comes with pasted text: no-break and zero-width spaces, and a byte-order mark.
inline Bytes trimmed(Bytes text) {
    for (std::size_t before = 0; before != text.size();) {
        before = text.size();
        for (const Bytes blank : {" ", "\t", "\n", "\v", "\f", "\r", "\xC2\xA0", "\xE2\x80\x87", "\xE2\x80\xAF",
                                  "\xE2\x80\x8B", "\xEF\xBB\xBF"}) {
            text.remove_prefix(starts_with(text, blank) ? blank.size() : 0);
            text.remove_suffix(ends_with(text, blank) ? blank.size() : 0);
        }
    }
    return text;
}

/// The pieces between any of the separators, each of them trimmed.
inline std::vector<Bytes> pieces_of(Bytes text, Bytes separators) {
    std::vector<Bytes> pieces;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = (std::min)(text.find_first_of(separators, start), text.size());
        pieces.push_back(trimmed(text.substr(start, end - start)));
        start = end + 1;
    }
    return pieces;
}

/// The shapes in a value of OPENNPU_SHAPE.
class ShapeTexts {
public:
    explicit ShapeTexts(Bytes wanted) {
        const std::string text(trimmed(wanted));
        const std::string bracketed = !text.empty() && text.find('[') == Bytes::npos ? "[" + text + "]" : text;
        for (Bytes item : pieces_of(bracketed, "]")) {
            item.remove_prefix(starts_with(item, ",") ? 1 : 0);
            if (item.empty()) {
                continue;
            }
            const std::size_t open = item.rfind('[');
            if (open == Bytes::npos || !ends_with(bracketed, "]")) {
                throw LoadError(LoadProblem::Shape, "The shapes \"" + text + "\" were refused.",
                                "a bracket is missing.", "write a[1,3],b[1,4].");
            }
            std::string shape;
            for (const Bytes size : pieces_of(item.substr(open + 1), "x,")) {
                shape.append(shape.empty() ? "[" : ",").append(size);
            }
            if (const Bytes name = trimmed(item.substr(0, open)); !name.empty()) {
                named_[std::string(name)] = shape + "]";
            } else if (for_the_rest_.empty()) {
                for_the_rest_ = shape + "]";
            }
        }
    }

    /// Whether each name is that of an input, and each input has the shape that is given for it, if one is.
    bool describe(const std::vector<Port>& inputs) const {
        std::set<Bytes> found;
        for (const Port& input : inputs) {
            std::vector<Bytes> names = input.tensor_names;
            names.insert(names.end(), {input.name, input.node});
            Bytes wanted = for_the_rest_;
            for (const Bytes name : names) {
                if (const auto given = named_.find(name); given != named_.end()) {
                    found.insert(name);
                    wanted = given->second;
                }
            }
            if (!wanted.empty() && wanted != input.shape_text()) {
                return false;
            }
        }
        return found.size() == named_.size();
    }

private:
    std::map<std::string, std::string, std::less<>> named_;
    std::string for_the_rest_;
};

inline std::string shapes_text(const std::vector<Port>& inputs) {
    std::set<std::string> distinct;
    std::string text;
    for (const Port& input : inputs) {
        distinct.insert(input.shape_text());
        text.append(text.empty() ? "" : ",").append(input.tensor_names.empty() ? input.name : input.tensor_names[0]);
        text += input.shape_text();
    }
    return distinct.size() == 1 ? *distinct.begin() : text;
}

inline std::size_t choose_shape(const std::vector<std::vector<Port>>& shapes, const std::string& wanted) {
    for (std::size_t index = 0; index < shapes.size(); ++index) {
        if (shapes_text(shapes[index]) == wanted) {  // A bracket in an input's name would mislead the parser.
            return index;
        }
    }
    const ShapeTexts given(wanted);
    std::vector<std::size_t> found;
    std::string list;
    for (std::size_t index = 0; index < shapes.size(); ++index) {
        if (given.describe(shapes[index])) {
            found.push_back(index);
        }
        list += (index == 0 ? "" : " and ") + shapes_text(shapes[index]);
    }
    if (found.size() == 1) {
        return found[0];
    }
    const std::string count = found.empty() ? "no" : "more than one";
    throw LoadError(LoadProblem::Shape,
                    trimmed(wanted).empty() ? "The bundle has several shapes, and none was chosen."
                                            : "The bundle has " + count + " shape \"" + wanted + "\".",
                    "it has " + list + ".", "name one of those with OPENNPU_SHAPE.");
}

// Memory.

/// OpenVINO's strings are UTF-8, and a path's own are not on Windows.
inline std::string utf8_of(const std::filesystem::path& path) {
    const auto text = path.u8string();
    return std::string(text.begin(), text.end());
}

inline std::filesystem::path path_of(const std::string& utf8) {
#ifdef __cpp_lib_char8_t
    return std::u8string(utf8.begin(), utf8.end());
#else
    return std::filesystem::u8path(utf8);
#endif
}

#ifdef _WIN32
// <windows.h> would bring its macros into the application, so its one function that is needed is declared here.
extern "C" __declspec(dllimport) unsigned long __stdcall GetShortPathNameW(const wchar_t*, wchar_t*, unsigned long);
#endif

/// From 2026.3 on, Intel's plugin for Windows takes this UTF-8 for the system's code page. A short name is ASCII.
inline std::string as_the_plugin_reads(const std::filesystem::path& path) {
#ifdef _WIN32
    if (std::any_of(path.native().begin(), path.native().end(), [](wchar_t letter) { return letter > 127; })) {
        constexpr unsigned long kLongestPath = 1U << 15U;
        std::vector<wchar_t> folder(kLongestPath);
        if (GetShortPathNameW(std::filesystem::absolute(path).parent_path().c_str(), folder.data(), kLongestPath) !=
            0) {
            return utf8_of(folder.data() / path.filename());
        }
    }
#endif
    return utf8_of(path);
}

/// Bytes, and the tensor that owns them.
struct Memory {
    ov::Tensor owner;
    Bytes bytes;

    static Memory mapped(const std::filesystem::path& path) {
        return refusing(LoadProblem::Unreadable, '"' + utf8_of(path) + "\" cannot be read.", "check its path.", [&] {
            if (std::filesystem::file_size(path) == 0) {
                return Memory();
            }
            const ov::Tensor file = ov::read_tensor_data(path);
            return Memory{file, Bytes(static_cast<const char*>(file.data()), file.get_byte_size())};
        });
    }

    /// The copy starts on a page, so that a driver can use it in place.
    static Memory copied(Bytes first, Bytes second = {}) {
        ov::Tensor room(ov::element::u8, ov::Shape{first.size() + second.size() + kPage});
        char* start = static_cast<char*>(room.data());
        start += (kPage - reinterpret_cast<std::uintptr_t>(start) % kPage) % kPage;
        std::copy(second.begin(), second.end(), std::copy(first.begin(), first.end(), start));
        return {room, Bytes(start, first.size() + second.size())};
    }

    Memory part(Bytes inside) const { return {owner, inside}; }

    /// A tensor of the bytes, which keeps their owner for as long as a plugin or a constant keeps it. It takes this
    /// object as its allocator, which has the three methods below.
    ov::Tensor tensor() const { return {ov::element::u8, ov::Shape{bytes.size()}, ov::Allocator(*this)}; }

    void* allocate(std::size_t /*size*/, std::size_t /*alignment*/) const { return const_cast<char*>(bytes.data()); }
    void deallocate(void* /*address*/, std::size_t /*size*/, std::size_t /*alignment*/) const noexcept {}
    bool is_equal(const Memory& other) const { return bytes.data() == other.bytes.data(); }
};

inline std::shared_ptr<ov::Model> read_ir(const ov::Core& core, Bytes xml, const Memory& weights) {
    // OpenVINO's reader refuses empty weights, even for a constant that is empty too.
    return core.read_model(std::string(xml), (weights.bytes.empty() ? Memory::copied(" ") : weights).tensor());
}

// Split models.

/// Stands for another node. The CPU plugin does not know this type, so it cannot rewrite it, and calls `evaluate`.
class AsWritten final : public ov::op::Op {
public:
    OPENVINO_OP("AsWritten", "opennpu")

    AsWritten(const ov::OutputVector& inputs, std::shared_ptr<ov::Node> original)
        : Op(inputs), original_(std::move(original)) {
        constructor_validate_and_infer_types();
    }

    void validate_and_infer_types() override {
        set_output_type(0, get_input_element_type(0), original_->get_output_partial_shape(0));
    }

    std::shared_ptr<ov::Node> clone_with_new_inputs(const ov::OutputVector& inputs) const override {
        return std::make_shared<AsWritten>(inputs, original_);
    }

    bool has_evaluate() const override { return true; }

    bool evaluate(ov::TensorVector& outputs, const ov::TensorVector& inputs) const override {
        return original_->evaluate(outputs, inputs);
    }

private:
    std::shared_ptr<ov::Node> original_;
};

inline bool may_round(std::string_view kind, const ov::element::Type& type) {
    if (type == ov::element::i32 || type == ov::element::i64) {
        return kind == "ReduceMax" || kind == "ReduceMin" || kind == "ReduceProd" || kind == "ReduceSum";
    }
    return (type == ov::element::f16 || type == ov::element::f32) &&
           (kind == "Add" || kind == "Subtract" || kind == "Multiply" || kind == "Divide");
}

/// Edits a model so that the CPU plugin computes it as it is written. That plugin reduces integers in f32, which rounds
/// above 2^24. It also merges the constants of neighbouring sums and products, so that (1 - mask) * -3e38 + bias loses
/// the bias.
inline std::shared_ptr<ov::Model> with_exact_arithmetic(std::shared_ptr<ov::Model> model) {
    std::set<const ov::Node*> known;
    const auto is_known = [&](const ov::Output<ov::Node>& input) { return known.count(input.get_node()) != 0; };
    for (const auto& node : model->get_ordered_ops()) {
        if (const auto outer = ov::as_type_ptr<ov::op::util::MultiSubGraphOp>(node)) {
            for (const auto& body : outer->get_functions()) {
                with_exact_arithmetic(body);
            }
        }
        const std::string_view kind = node->get_type_name();
        const ov::OutputVector inputs = node->input_values();
        if (kind == "Constant" || kind == "ShapeOf" ||
            (kind != "ReadValue" && !inputs.empty() && std::all_of(inputs.begin(), inputs.end(), is_known))) {
            known.insert(node.get());
        } else if (std::any_of(inputs.begin(), inputs.end(), is_known) && node->get_output_size() == 1 &&
                   may_round(kind, node->get_element_type())) {
            const auto stand_in = std::make_shared<AsWritten>(inputs, node);
            stand_in->set_friendly_name(node->get_friendly_name());
            node->output(0).replace(stand_in->output(0));
        }
    }
    return model;
}

/// A split member under Intel's plugin, which cannot run one.
struct SplitModel {
    SplitModel(ov::Core& core, const ov::CompiledModel& graph, const Steps& steps, const Blob& blob)
        : wiring(steps.wiring) {
        if (!blob.block) {
            throw damaged("it is split, and lacks the block that has the model's own ports.");
        }
        const Ports& ports = blob.block->ports;
        // These make the CPU compute in f32, and keep the steps of an encrypted model out of the cache.
        const ov::AnyMap config{{"INFERENCE_PRECISION_HINT", "f32"},
                                {"DYNAMIC_QUANTIZATION_GROUP_SIZE", "0"},
                                {"LP_TRANSFORMS_MODE", false},
                                {"CACHE_DIR", ""}};
        const auto compile_step = [&](Bytes xml, Bytes weights) {
            return xml.empty() ? ov::CompiledModel()
                               : core.compile_model(with_exact_arithmetic(read_ir(core, xml, Memory::copied(weights))),
                                                    "CPU", config);
        };
        refusing(LoadProblem::Refused, "The part of the split model that runs on the CPU was refused.",
                 "add its custom operations to the core with add_extension, and ship OpenVINO's CPU plugin.", [&] {
                     stages = {core.compile_model(model_with_inputs(ports[0], blob.layouts[0]), "CPU", config),
                               compile_step(steps.models[0], steps.models[1]), graph,
                               compile_step(steps.models[2], steps.models[3]),
                               core.compile_model(model_with_inputs(ports[1], blob.layouts[1]), "CPU", config)};
                 });
        const auto has_source = [&](const Wire& wire) {
            const ov::CompiledModel& giver = stages.at(wire.stage);
            return giver && wire.index < (wire.stage == 0 ? giver.inputs() : giver.outputs()).size();
        };
        bool is_sound = std::all_of(wiring.guards.begin(), wiring.guards.end(), has_source);
        for (std::size_t stage = 1; stage < stages.size(); ++stage) {
            const std::vector<Wire>& wires = wiring.sources.at(stage - 1);
            is_sound = is_sound && wires.size() == (stages.at(stage) ? stages.at(stage).inputs().size() : 0) &&
                       std::all_of(wires.begin(), wires.end(), has_source);
        }
        if (!is_sound) {
            throw damaged("its steps do not fit each other, or its ports.");
        }
    }

    /// A model that computes nothing. Its requests hold and check the application's tensors as OpenVINO always does.
    static std::shared_ptr<ov::Model> model_with_inputs(const std::vector<Port>& ports,
                                                        const std::vector<Bytes>& layouts) {
        ov::ParameterVector parameters;
        for (const Port& port : ports) {
            const auto parameter = std::make_shared<ov::op::v0::Parameter>(port.element_type(), port.shape);
            parameter->set_friendly_name(std::string(port.node.empty() ? port.name : port.node));
            for (const Bytes name : port.tensor_names) {
                parameter->output(0).add_names({std::string(name)});
            }
            if (parameters.size() < layouts.size()) {
                parameter->set_layout(ov::Layout(std::string(layouts[parameters.size()])));
            }
            parameters.push_back(parameter);
        }
        const float zero = 0;
        const auto result = std::make_shared<ov::op::v0::Constant>(ov::element::f32, ov::Shape{1}, &zero);
        return std::make_shared<ov::Model>(ov::OutputVector{result}, parameters);
    }

    Wiring wiring;
    /// A model whose inputs are the application's, the three steps, and one whose inputs are the application's outputs.
    /// A step that has nothing to do is empty.
    std::array<ov::CompiledModel, 5> stages;
};

/// Whether the tensor has elements of that type, and one of them passes the test.
template <class Element, class Test>
bool has_any(const ov::Tensor& tensor, const Test& test) {
    const auto* values = static_cast<const Element*>(tensor.data());
    return tensor.get_element_type() == ov::element::from<Element>() &&
           std::any_of(values, values + tensor.get_size(), test);
}

inline constexpr std::int64_t kLargestI32 = 0x7FFFFFFF;
inline constexpr double kLargestF32 = (std::numeric_limits<float>::max)();

/// The steps compute wider types in 32 bits.
inline void require_fit(const ov::Tensor& tensor, const Wire& wire) {
    const auto is_large = [](U64 value) { return value > U64{kLargestI32}; };
    if (has_any<std::uint32_t>(tensor, is_large) || has_any<U64>(tensor, is_large) ||
        has_any<std::int64_t>(tensor,
                              [](std::int64_t value) { return value > kLargestI32 || value < -kLargestI32 - 1; }) ||
        has_any<double>(tensor, [](double value) { return std::isfinite(value) && std::abs(value) > kLargestF32; })) {
        throw LoadError(LoadProblem::Refused, "The inference was refused.",
                        (wire.stage == 0 ? "input " + std::to_string(wire.index) : "a tensor between two steps") +
                            " has a value that does not fit the 32 bits of the split model.",
                        "give it smaller values.");
    }
}

template <class From, class To>
bool convert(const ov::Tensor& source, ov::Tensor& destination) {
    const bool suits = source.get_element_type() == ov::element::from<From>() &&
                       destination.get_element_type() == ov::element::from<To>();
    if (suits) {
        const auto* values = static_cast<const From*>(source.data());
        std::transform(values, values + source.get_size(), static_cast<To*>(destination.data()),
                       [](From value) { return static_cast<To>(value); });
    }
    return suits;
}

/// Converts between a stand-in and one of its types, in either direction. False if the tensors are no such pair.
template <class StandIn, class... Own>
bool convert_among(const ov::Tensor& source, ov::Tensor& destination) {
    return ((convert<StandIn, Own>(source, destination) || convert<Own, StandIn>(source, destination)) || ...);
}

/// Copies a dense tensor along a wire, into the type and the shape of the port that reads it.
inline void pass_on(const ov::Tensor& source, const ov::PartialShape& shape, ov::Tensor destination) {
    if (shape.is_dynamic()) {
        destination.set_shape(source.get_shape());
    }
    const bool is_dense = destination.is_continuous();
    ov::Tensor dense = is_dense ? destination : ov::Tensor(destination.get_element_type(), destination.get_shape());
    const bool has_room = source.get_size() == dense.get_size();
    if (has_room && source.get_element_type() == dense.get_element_type()) {
        std::copy_n(static_cast<const char*>(source.data()), source.get_byte_size(), static_cast<char*>(dense.data()));
    } else if (!has_room ||
               !(convert_among<std::int32_t, std::int16_t, std::uint16_t, std::uint32_t, U64>(source, dense) ||
                 convert_among<float, ov::bfloat16, double>(source, dense) ||
                 convert_among<std::uint8_t, char>(source, dense))) {
        throw damaged("one step gives " + source.get_element_type().get_type_name() + source.get_shape().to_string() +
                      ", and the next takes " + dense.get_element_type().get_type_name() + shape.to_string() + ".");
    }
    if (!is_dense) {
        dense.copy_to(destination);
    }
}

/// Runs a step on the CPU, the graph on the NPU, and a step on the CPU.
class SplitRequest {
public:
    explicit SplitRequest(const std::shared_ptr<SplitModel>& model) : model_(model) {
        for (std::size_t stage = 0; stage < stages.size(); ++stage) {
            if (model->stages.at(stage)) {
                stages.at(stage) = model->stages.at(stage).create_infer_request();
            }
        }
    }

    SplitRequest(const SplitRequest&) = delete;
    SplitRequest& operator=(const SplitRequest&) = delete;

    ~SplitRequest() {
        set_callback(nullptr);
        wait_for_latest();  // Its callback may have been running, and may have started one more.
        wait_for_latest();
    }

    void infer() {
        claim();
        if (const std::exception_ptr error = run_and_release()) {
            std::rethrow_exception(error);
        }
    }

    void start_async() {
        claim();
        // The task holds the previous one, since a callback that starts the next inference cannot wait for itself.
        const std::lock_guard<std::mutex> lock(mutex_);
        latest_ = std::async(std::launch::async, [this, previous = latest_]() mutable {
            if (previous.valid()) {
                std::exchange(previous, {}).wait();
            }
            const std::exception_ptr error = run_and_release();
            if (const auto callback = locked(callback_)) {
                callback(error);
            }
            if (error) {
                std::rethrow_exception(error);
            }
        });
    }

    void wait() {
        if (const auto task = locked(latest_); task.valid()) {
            task.get();
        }
    }

    bool wait_for(std::chrono::milliseconds timeout) {
        const auto task = locked(latest_);
        const bool is_done = !task.valid() || task.wait_for(timeout) == std::future_status::ready;
        if (is_done && task.valid()) {
            task.get();
        }
        return is_done;
    }

    void set_callback(std::function<void(std::exception_ptr)> callback) {
        const std::lock_guard<std::mutex> lock(mutex_);
        callback_ = std::move(callback);
    }

    /// A request for each of `SplitModel::stages`.
    std::array<ov::InferRequest, 5> stages;

private:
    template <class Value>
    Value locked(const Value& member) {
        const std::lock_guard<std::mutex> lock(mutex_);
        return member;
    }

    void wait_for_latest() {
        if (const auto task = locked(latest_); task.valid()) {
            task.wait();
        }
    }

    void claim() {
        if (is_busy_.exchange(true)) {
            throw LoadError(LoadProblem::Refused, "The inference was refused.", "the request is busy.",
                            "call wait first.");
        }
    }

    std::exception_ptr run_and_release() {
        std::exception_ptr error;
        try {
            run();
        } catch (...) {
            error = std::current_exception();
        }
        is_busy_ = false;
        return error;
    }

    /// The tensor at the start of a wire, or a dense copy if the application has given a part of a larger one.
    ov::Tensor tensor_of(const Wire& wire) {
        ov::InferRequest& giver = stages.at(wire.stage);
        ov::Tensor given = wire.stage == 0 ? giver.get_input_tensor(wire.index) : giver.get_output_tensor(wire.index);
        if (given.is_continuous()) {
            return given;
        }
        ov::Tensor dense(given.get_element_type(), given.get_shape());
        given.copy_to(dense);
        return dense;
    }

    void fill(std::size_t stage) {
        const std::vector<Wire>& wires = model_->wiring.sources.at(stage - 1);
        for (std::size_t index = 0; index < wires.size(); ++index) {
            pass_on(tensor_of(wires[index]), model_->stages.at(stage).input(index).get_partial_shape(),
                    stages.at(stage).get_input_tensor(index));
        }
    }

    /// What the application and the first step give is all checked before a later step changes a state.
    void require_fit_from(std::size_t stage) {
        for (std::size_t step = 0; step < 3; ++step) {
            for (const Wire& wire : model_->wiring.sources.at(step)) {
                if (wire.stage == stage) {
                    require_fit(tensor_of(wire), wire);
                }
            }
        }
    }

    void run() {
        for (std::size_t stage = 1; stage <= 3; ++stage) {
            if (stage <= 2) {
                require_fit_from(stage - 1);
            }
            if (stages.at(stage)) {
                fill(stage);
                stages.at(stage).infer();
            }
        }
        for (const Wire& guard : model_->wiring.guards) {
            if (has_any<std::int32_t>(tensor_of(guard), [](std::int32_t value) { return value < 0; })) {
                throw LoadError(
                    LoadProblem::Refused, "The inference has no result.",
                    "an unsigned value inside the model fell below 0 or reached 2147483648, which i32 does not hold.",
                    "give it smaller values. If the model has states, reset or set them, since they have moved on.");
            }
        }
        fill(4);
    }

    std::shared_ptr<SplitModel> model_;
    std::atomic<bool> is_busy_{false};
    std::mutex mutex_;
    std::function<void(std::exception_ptr)> callback_;
    std::shared_future<void> latest_;
};

class Loader;

}  // namespace loader_detail

/// The usual methods of an `ov::InferRequest`, for a whole model or a split one. Copies share one request, which may
/// outlive its model.
class LoadedRequest {
public:
    LoadedRequest() = default;

    /// `port` is a tensor's name, or one of the model's `inputs` or `outputs`.
    template <class Port>
    ov::Tensor get_tensor(const Port& port) {
        return holder_of(port).get_tensor(port);
    }
    template <class Port>
    void set_tensor(const Port& port, const ov::Tensor& tensor) {
        holder_of(port).set_tensor(port, tensor);
    }

    ov::Tensor get_input_tensor() { return front_.get_input_tensor(); }
    ov::Tensor get_input_tensor(std::size_t index) { return front_.get_input_tensor(index); }
    void set_input_tensor(const ov::Tensor& tensor) { front_.set_input_tensor(tensor); }
    void set_input_tensor(std::size_t index, const ov::Tensor& tensor) { front_.set_input_tensor(index, tensor); }

    ov::Tensor get_output_tensor() { return split_ ? back().get_input_tensor() : front_.get_output_tensor(); }
    ov::Tensor get_output_tensor(std::size_t index) {
        return split_ ? back().get_input_tensor(index) : front_.get_output_tensor(index);
    }
    void set_output_tensor(const ov::Tensor& tensor) {
        return split_ ? back().set_input_tensor(tensor) : front_.set_output_tensor(tensor);
    }
    void set_output_tensor(std::size_t index, const ov::Tensor& tensor) {
        return split_ ? back().set_input_tensor(index, tensor) : front_.set_output_tensor(index, tensor);
    }

    void infer() { return split_ ? split_->infer() : front_.infer(); }
    void start_async() { return split_ ? split_->start_async() : front_.start_async(); }
    void wait() { return split_ ? split_->wait() : front_.wait(); }
    bool wait_for(std::chrono::milliseconds timeout) {
        return split_ ? split_->wait_for(timeout) : front_.wait_for(timeout);
    }
    void set_callback(const std::function<void(std::exception_ptr)>& callback) {
        return split_ ? split_->set_callback(callback) : front_.set_callback(callback);
    }

    std::vector<ov::VariableState> query_state() {
        if (!split_) {
            return front_.query_state();
        }
        std::vector<ov::VariableState> all;
        for (ov::InferRequest& stage : split_->stages) {
            const auto states = stage ? stage.query_state() : std::vector<ov::VariableState>();
            all.insert(all.end(), states.begin(), states.end());
        }
        return all;
    }

    void reset_state() {
        for (ov::VariableState& state : query_state()) {
            state.reset();
        }
    }

private:
    friend class LoadedModel;

    ov::InferRequest& back() { return split_->stages.back(); }

    static bool is_port(const ov::Output<const ov::Node>& input, const std::string& name) {
        return input.get_names().count(name) != 0;
    }
    static bool is_port(const ov::Output<const ov::Node>& input, const ov::Output<const ov::Node>& port) {
        return input == port;
    }

    template <class Port>
    ov::InferRequest& holder_of(const Port& port) {
        const auto matches = [&](const auto& input) { return is_port(input, port); };
        return !split_ || std::any_of(inputs_.begin(), inputs_.end(), matches) ? front_ : back();
    }

    /// The whole model's request, or the one that holds a split model's inputs.
    ov::InferRequest front_;
    std::shared_ptr<loader_detail::SplitRequest> split_;
    std::vector<ov::Output<const ov::Node>> inputs_;
};

/// The usual methods of an `ov::CompiledModel`, for a whole model or a split one, and the report of its choice.
class LoadedModel {
public:
    const LoadReport& report() const { return report_; }

    const std::vector<ov::Output<const ov::Node>>& inputs() const {
        return (split_ ? split_->stages.front() : compiled_).inputs();
    }
    const std::vector<ov::Output<const ov::Node>>& outputs() const {
        return split_ ? split_->stages.back().inputs() : compiled_.outputs();
    }
    /// Takes an index, a tensor's name, or nothing if there is only one such port.
    template <class... Which>
    ov::Output<const ov::Node> input(const Which&... which) const {
        return (split_ ? split_->stages.front() : compiled_).input(as_key(which)...);
    }
    template <class... Which>
    ov::Output<const ov::Node> output(const Which&... which) const {
        return split_ ? split_->stages.back().input(as_key(which)...) : compiled_.output(as_key(which)...);
    }

    /// Takes a name or an `ov::Property`. A split model has the properties of its graph.
    template <class Key>
    auto get_property(const Key& key) const {
        return compiled_.get_property(key);
    }

    LoadedRequest create_infer_request() {
        LoadedRequest request;
        if (split_) {
            request.split_ = std::make_shared<loader_detail::SplitRequest>(split_);
            request.inputs_ = inputs();
        }
        request.front_ = split_ ? request.split_->stages.front() : compiled_.create_infer_request();
        return request;
    }

    /// False only for a split member under Intel's plugin, whose steps this loader has to run.
    bool is_compiled_model() const { return !split_; }

    /// OpenVINO's own object, which may outlive this one. Throws `LoadError` unless `is_compiled_model`.
    operator ov::CompiledModel() const {  // NOLINT(google-explicit-constructor): `load` stands in for `import_model`.
        if (split_) {
            throw LoadError(LoadProblem::Refused, "The model is no ov::CompiledModel.",
                            "it is split, and Intel's plugin runs only its graph.",
                            "keep it as an opennpu::LoadedModel.");
        }
        return compiled_;
    }

private:
    friend class loader_detail::Loader;

    static std::size_t as_key(std::size_t index) { return index; }
    static std::size_t as_key(int index) { return static_cast<std::size_t>(index); }
    static std::string as_key(const std::string& name) { return name; }

    /// The whole model, or the graph of a split one.
    ov::CompiledModel compiled_;
    std::shared_ptr<loader_detail::SplitModel> split_;
    LoadReport report_;
};

namespace loader_detail {

/// The choice of a member, and its import.
class Loader {
public:
    Loader(ov::Core& core, const std::filesystem::path& path, const ov::AnyMap& config)
        : core_(core), file_(Memory::mapped(path)), contents_(file_.bytes) {
        refusing(LoadProblem::NoDevice, "OpenVINO finds no NPU.", "install the NPU driver, or use another device.",
                 [&] {
                     platform_ = core.get_property("NPU", "DEVICE_ARCHITECTURE").as<std::string>();
                     tiles_ = std::stoll(core.get_property("NPU", "NPU_MAX_TILES").as<std::string>());
                     is_ours_ = Bytes(core.get_versions("NPU").at("NPU").description) == "OpenNPU";
                 });
        for (const auto& [key, value] : config) {
            if (key == kCallbacksKey) {
                decrypt_ = value.as<ov::EncryptionCallbacks>().decrypt;
            }
            // The first two would hide the metadata from the plugin. Intel's plugin is given only what is decrypted.
            if (key != "NPU_IMPORT_RAW_BLOB" && key != "NPU_DISABLE_VERSION_CHECK" &&
                (is_ours_ || (key != kCallbacksKey && !starts_with(key, "OPENNPU_")))) {
                config_[key] = value;
            }
        }
        if (contents_.is_bundle) {
            take_shape_from(config);
        }
    }

    LoadedModel load() {
        const std::vector<MemberIndex> candidates = ranked();
        std::optional<LoadedModel> taken;
        std::vector<PassedOver> passed_over;
        std::string hint;
        for (const MemberIndex& candidate : candidates) {
            try {
                if (candidate) {
                    require_fit(contents_.members[*candidate].needs);
                }
                if (!taken) {
                    taken = take(candidate);
                } else if (candidate) {
                    const std::string why = "It ranks below " + name_of(taken->report_.member) + ".";
                    passed_over.push_back({candidate, LoadProblem::Outranked, why});
                }
            } catch (const LoadError& error) {
                // A lost device is no fault of this member, so trying the next one would only hide it.
                if (error.kind == LoadProblem::DeviceLost || !contents_.is_bundle) {
                    throw;
                }
                const std::string why = error.summary.substr(0, error.summary.size() - 1) + ": " + error.detail;
                passed_over.push_back({candidate, error.kind, why});
                hint = !candidate || hint.empty() ? error.hint : hint;
            }
        }
        if (!taken) {
            throw none_runs(passed_over, hint);
        }
        if (!wanted_shape_.empty()) {
            require_wanted_shape(*taken);
        }
        taken->report_.passed_over = std::move(passed_over);
        return *taken;
    }

private:
    void take_shape_from(const ov::AnyMap& config) {
        if (const auto given = config.find(kShapeKey); given != config.end()) {
            wanted_shape_ = given->second.as<std::string>();
        } else if (is_ours_ && has_option(kShapeKey, "")) {
            wanted_shape_ = core_.get_property("NPU", kShapeKey).as<std::string>();
        }
        shape_ = contents_.shapes.empty() ? 0 : choose_shape(contents_.shapes, wanted_shape_);
        // `load` checks a bundle of one shape itself, so that the error has its kind.
        if (is_ours_ && !wanted_shape_.empty()) {
            config_[kShapeKey] = contents_.shapes.empty() ? std::string() : wanted_shape_;
        }
    }

    /// The index of a bundle of one shape does not say which that is, and another's may be wrong.
    void require_wanted_shape(const LoadedModel& model) const {
        // A member's own record comes first, since Intel's plugin does not show the bounds of a batch.
        const Member* member = model.report_.member ? &contents_.members[*model.report_.member] : nullptr;
        if (member != nullptr && member->blob && member->blob->block) {
            choose_shape({member->blob->block->ports[0]}, wanted_shape_);
            return;
        }
        std::vector<Port> inputs;
        for (const auto& input : model.inputs()) {
            const std::set<Bytes> names(input.get_names().begin(), input.get_names().end());
            Port& port = inputs.emplace_back();
            port.name = input.get_node()->get_friendly_name();
            port.tensor_names.assign(names.begin(), names.end());
            port.shape.assign(input.get_partial_shape().begin(), input.get_partial_shape().end());
        }
        choose_shape({inputs}, wanted_shape_);
    }

    /// The members of the chosen shape, the best first, and then the portable model.
    std::vector<MemberIndex> ranked() const {
        const auto rank = [&](std::size_t index) {
            const Needs& needs = contents_.members[index].needs;
            return std::make_tuple(!misfit(needs), needs.platform == platform_, needs.is_real, needs.tiles,
                                   needs.compiler, index);
        };
        std::vector<std::size_t> order;
        for (std::size_t index = 0; index < contents_.members.size(); ++index) {
            if (contents_.members[index].shape == shape_) {
                order.push_back(index);
            }
        }
        std::sort(order.begin(), order.end(), [&](auto one, auto other) { return rank(one) > rank(other); });
        std::vector<MemberIndex> candidates(order.begin(), order.end());
        if (contents_.portable) {
            candidates.emplace_back();
        }
        return candidates;
    }

    LoadError none_runs(const std::vector<PassedOver>& passed_over, const std::string& hint) const {
        std::string detail;
        for (const PassedOver& each : passed_over) {
            detail += (detail.empty() ? "" : "\n  ") + each.text();
        }
        return {LoadProblem::Refused, "No member of the bundle runs on this NPU.", detail,
                hint + (contents_.portable ? "" : " Or make the bundle with --portable."), passed_over};
    }

    bool has_tiles(U64 count) const { return tiles_ <= 0 || count <= static_cast<U64>(tiles_); }

    /// What the machine lacks, and the remedy.
    std::optional<std::pair<std::string, std::string>> misfit(const Needs& needs) const {
        // A plugin gives no number for a device that it does not know. Only the driver can judge then.
        if (!needs.platform.empty() && !numbers_in(platform_).empty() && needs.platform != platform_) {
            return std::make_pair("it needs platform " + needs.platform + "; found " + platform_ + ".",
                                  "compile the model with NPU_PLATFORM=" + platform_ + ".");
        }
        if (!has_tiles(needs.tiles)) {
            const std::string found = std::to_string(tiles_);
            return std::make_pair("it needs " + std::to_string(needs.tiles) + " tiles; found " + found + ".",
                                  "compile the model with NPU_TILES=" + found + ".");
        }
        if (!needs.unknown.empty()) {
            return std::make_pair("it needs a loader that knows " + needs.unknown + ".",
                                  "compile the model again, or update this loader.");
        }
        return std::nullopt;
    }

    void require_fit(const Needs& needs) const {
        if (const auto lack = misfit(needs)) {
            throw LoadError(LoadProblem::Unfit, "It does not fit this NPU.", lack->first, lack->second);
        }
    }

    LoadedModel take(const MemberIndex& candidate) {
        notes_.clear();
        LoadedModel model;
        if (candidate) {
            model = import_member(contents_.members[*candidate]);
            model.report_.requirements = contents_.members[*candidate].requirements;
            model.report_.reason =
                "it is the best that runs on platform " + platform_ + " with " + std::to_string(tiles_) + " tiles.";
        } else if (contents_.portable) {
            model.compiled_ = compile_portable(*contents_.portable);
            model.report_.reason = "no member runs on this NPU.";
        }
        model.report_.member = candidate;
        model.report_.fingerprint = contents_.fingerprint;
        model.report_.notes = notes_;
        return model;
    }

    /// The plain text must start in one of the given ways.
    std::string decrypted(Bytes data, std::initializer_list<Bytes> starts) const {
        if (!decrypt_) {
            throw LoadError(LoadProblem::Encrypted, "It is encrypted.", "no decrypt callback was given.",
                            "pass CACHE_ENCRYPTION_CALLBACKS.");
        }
        std::string plain = refusing(LoadProblem::Encrypted, "It was not decrypted.", "check the callback's key.",
                                     [&] { return data.empty() ? std::string() : decrypt_(std::string(data)); });
        if (std::none_of(starts.begin(), starts.end(), [&](Bytes start) { return starts_with(plain, start); })) {
            throw LoadError(LoadProblem::Encrypted, "It was not decrypted.",
                            "what the decrypt callback returned is no model.",
                            "use the key that it was encrypted with.");
        }
        return plain;
    }

    std::shared_ptr<ov::Model> portable_model(const Portable& portable) {
        if (!model_) {
            std::string xml(portable.xmls.at(shape_).verified("the model's XML"));
            Memory weights = file_.part(portable.weights.verified("the model's weights"));
            if (portable.is_encrypted) {
                xml = decrypted(xml, {"<"});
                weights = Memory::copied(decrypted(weights.bytes, {""}));
            }
            model_ = refusing(LoadProblem::Refused, "The bundle's model cannot be read.",
                              "use an OpenVINO as new as the one that wrote it.",
                              [&] { return read_ir(core_, xml, weights); });
        }
        return model_;
    }

    LoadedModel import_member(const Member& member) {
        if (!member.blob) {
            std::rethrow_exception(member.error);
        }
        const Blob& blob = *member.blob;
        if (member.payload_checksum) {
            Part{blob.payload, *member.payload_checksum}.verified("its payload");
        } else {
            notes_.emplace_back("it has no checksum, since OpenNPU did not write it.");
        }
        ov::AnyMap config = config_;
        if (member.takes_portable_weights && contents_.portable) {
            config[ov::hint::model.name()] = ov::hint::model(portable_model(*contents_.portable)).second;
        }
        LoadedModel model;
        std::string plain;
        if (is_ours_) {  // That plugin decrypts, compares weights and runs the steps of a split by itself.
            config["OPENNPU_VERIFY_BLOB"] = false;
            model.compiled_ = explained_by([&] { opened(member, blob, plain, config); },
                                           [&] { return imported(file_.part(blob.data), config); });
            return model;
        }
        const auto [graph, steps] = opened(member, blob, plain, config);
        const auto trailer =
            blob.trailer_for(numbers_in(ov::get_openvino_version().buildNumber), graph.size(), steps.has_value());
        model.compiled_ = imported(trailer ? Memory::copied(graph, *trailer) : file_.part(blob.data), config);
        if (steps) {
            model.split_ = std::make_shared<SplitModel>(core_, model.compiled_, *steps, blob);
        }
        return model;
    }

    /// The plain graphs and any steps, once the weights are found to be right. `plain` takes what is decrypted.
    std::pair<Bytes, std::optional<Steps>> opened(const Member& member, const Blob& blob, std::string& plain,
                                                  ov::AnyMap& config) {
        Bytes payload = blob.payload;
        if (blob.is_encrypted) {
            payload = plain = decrypted(payload, {"\177ELF", "OpenNPU", "NPUByte"});
        }
        std::optional<Steps> steps;
        if (starts_with(payload, "OpenNPUs")) {
            payload.remove_prefix(steps.emplace(payload).size);
        }
        U64 left = payload.size();
        for (const U64 size : blob.init_sizes) {
            if (size == 0 || size >= left) {
                throw damaged("its init graphs leave no room for the main one.");
            }
            left -= size;
        }
        if (!blob.init_sizes.empty() && !member.takes_portable_weights) {
            check_weights(blob, payload, config);
        }
        return {payload, std::move(steps)};
    }

    /// Intel's plugin takes any weights that are long enough, and then computes nonsense.
    void check_weights(const Blob& blob, Bytes payload, ov::AnyMap& config) {
        const bool has_model = config.count("MODEL_PTR") != 0;
        const auto given = config.find("WEIGHTS_PATH");
        std::filesystem::path path = path_of(given != config.end() ? given->second.as<std::string>() : "");
        if (!has_model && path.empty()) {
            throw LoadError(LoadProblem::WrongWeights, "The blob needs its weights.", "it is weightless.",
                            "pass the model's .bin or .onnx file as WEIGHTS_PATH, or the model as MODEL_PTR.");
        }
        if (has_model || has_extension(path, ".onnx") || !blob.block) {
            notes_.emplace_back("its weights were not verified. That takes a .bin, and a blob that OpenNPU wrote.");
            return;
        }
        if (has_extension(path, ".xml")) {
            path.replace_extension(".bin");
        }
        given->second = as_the_plugin_reads(path);
        const Memory weights = Memory::mapped(path);
        const std::vector<WeightRange> outside = weights_read_by(payload, blob.init_sizes);
        require_weights(weights.bytes, blob.block->inside_ranges, blob.block->inside_checksum);
        if (std::all_of(outside.begin(), outside.end(), [](const WeightRange& range) { return range.size != 0; })) {
            require_weights(weights.bytes, outside, blob.block->outside_checksum);
        } else {
            notes_.emplace_back("its weights were not verified, since one has a type that this loader does not know.");
        }
    }

    static bool has_extension(const std::filesystem::path& path, Bytes lower_case) {
        const std::string own = utf8_of(path.extension());
        return std::equal(own.begin(), own.end(), lower_case.begin(), lower_case.end(),
                          [](char one, char other) { return one == other || one == other - 'a' + 'A'; });
    }

    ov::CompiledModel imported(const Memory& blob, const ov::AnyMap& config) {
        return refusing(LoadProblem::Refused, "The plugin refused it.",
                        "update the NPU driver, or compile the model again for this one.",
                        [&] { return core_.import_model(blob.tensor(), "NPU", config); });
    }

    bool has_option(const std::string& key, Bytes value) const {
        if (key == "NPU_TILES") {
            return has_tiles(numbers_in(value).empty() ? 0 : numbers_in(value)[0]);
        }
        try {
            core_.get_property("NPU", key);
            return true;
        } catch (const ov::Exception&) {
            return false;
        }
    }

    ov::CompiledModel compile_portable(const Portable& portable) {
        ov::AnyMap config = config_;
        if (is_ours_) {  // That plugin knows which options its compiler has, and caches the result.
            config["OPENNPU_PORTABLE_ONLY"] = true;
            return explained_by([&] { portable_model(portable); }, [&] { return imported(file_, config); });
        }
        const std::shared_ptr<ov::Model> model = portable_model(portable);
        for (const auto& option : portable.options) {
            const std::string key(option.first);
            if (has_option(key, option.second)) {
                config.emplace(key, std::string(option.second));  // What the application has set stays.
            } else if (config.count(key) == 0) {
                notes_.push_back("it was compiled without " + key + "=" + std::string(option.second) +
                                 ", which this machine or its plugin lacks.");
            }
        }
        if (portable.is_encrypted) {  // A cache would hold it in the clear.
            config["CACHE_DIR"] = "";
            if (has_option("NPU_BYPASS_UMD_CACHING", "")) {
                config["NPU_BYPASS_UMD_CACHING"] = true;
            }
        }
        return refusing(LoadProblem::Refused, "The plugin refused it.",
                        "add a member for platform " + platform_ + " to the bundle.", [&] {
                            ov::CompiledModel compiled = core_.compile_model(model, "NPU", config);
                            if (config.count("NPU_DEFER_WEIGHTS_LOAD") == 0) {
                                // Only now does Intel's plugin tell if the driver refused the result.
                                compiled.create_infer_request();
                            }
                            return compiled;
                        });
    }

    ov::Core& core_;
    Memory file_;
    Contents contents_;
    std::string platform_;
    std::int64_t tiles_ = 0;
    bool is_ours_ = false;
    ov::AnyMap config_;
    /// The value of OPENNPU_SHAPE, and the place in `Contents::shapes` that it has chosen.
    std::string wanted_shape_;
    std::size_t shape_ = 0;
    std::function<std::string(const std::string&)> decrypt_;
    /// The portable model, once it has been read.
    std::shared_ptr<ov::Model> model_;
    /// Remarks on the member that is being tried.
    std::vector<std::string> notes_;
};

}  // namespace loader_detail

/// Loads the best member of a bundle that runs on this NPU, or else its portable model. `file` may also be one blob.
/// `config` has the properties of `import_model`. A bundle of several shapes needs OPENNPU_SHAPE, under either plugin.
/// The file stays mapped while the plugin uses it, and must not be written to. Throws `LoadError`.
inline LoadedModel load(ov::Core& core, const std::filesystem::path& file, const ov::AnyMap& config = {}) {
    return loader_detail::Loader(core, file, config).load();
}

}  // namespace opennpu
