// One description of a binary format serves its reader and its writer, so that the two cannot drift apart.
#pragma once

#include <limits>
#include <utility>

#include "base/bytes.hpp"

namespace opennpu {

/// Either reads fields into the values that it is given, or writes those values and leaves them as they are. A format
/// is a function `describe` that calls it for each field, in the stored order. To read, start from empty values.
///
/// `Stored` is a number's type in the file, and `field` names it in errors. Each call throws `Error` if the bytes end
/// early or a limit is passed. Limits hold for writing too, so that nothing is written that cannot be read.
class FieldCodec {
public:
    /// The reader or the writer must outlive the codec.
    explicit FieldCodec(ByteReader& reader) : reader_(&reader) {}
    explicit FieldCodec(ByteWriter& writer) : writer_(&writer) {}

    bool is_reading() const { return reader_ != nullptr; }

    /// The bytes of an object as they lie in memory.
    template <class T>
    void object(T& value, std::string_view field) const {
        if (is_reading()) {
            std::memcpy(static_cast<void*>(&value), reader_->bytes(sizeof(T), field).data(), sizeof(T));
        } else {
            writer_->raw({reinterpret_cast<const char*>(&value), sizeof(T)});
        }
    }

    template <class Stored, class T>
    void number(T& value, std::string_view field) const {
        if (is_reading()) {
            value = static_cast<T>(reader_->number<Stored>(field));
        } else {
            writer_->number<Stored>(static_cast<Stored>(value));
        }
    }

    /// A count, a flag or an enumerator that is at most `limit`.
    template <class Stored, class T>
    void bounded(T& value, std::uint64_t limit, std::string_view field) const {
        if (is_reading()) {
            value = static_cast<T>(reader_->count<Stored>(limit, field));
        } else {
            writer_->count<Stored>(static_cast<std::size_t>(value), limit, field);
        }
    }

    /// Text whose length is an earlier field.
    void characters(std::string& value, std::size_t length, std::string_view field) const {
        if (is_reading()) {
            value = as_text(reader_->bytes(length, field));
        } else {
            writer_->raw(value);
        }
    }

    /// Text behind its length.
    template <class Stored = std::uint32_t>
    void text(std::string& value, std::string_view field) const {
        std::size_t length = value.size();
        bounded<Stored>(length, std::numeric_limits<Stored>::max(), field);
        characters(value, length, field);
    }

    /// A list whose count is an earlier field. It grows as its items arrive, so a forged count allocates nothing.
    template <class T, class Describe>
    void items(std::vector<T>& values, std::size_t count, Describe describe_item) const {
        for (std::size_t index = 0; index < count; ++index) {
            describe_item(is_reading() ? values.emplace_back() : values[index]);
        }
    }

    /// A list behind its count.
    template <class Stored = std::uint32_t, class T, class Describe>
    void list(std::vector<T>& values, std::uint64_t limit, std::string_view field, Describe describe_item) const {
        std::size_t count = values.size();
        bounded<Stored>(count, limit, field);
        items(values, count, describe_item);
    }

    /// A map from text to text, behind its count.
    template <class Map>
    void text_map(Map& map, std::uint64_t limit, const char* field, const char* key, const char* value) const {
        std::vector<std::pair<std::string, std::string>> entries(map.begin(), map.end());
        list(entries, limit, field, [&](auto& entry) {
            text(entry.first, key);
            text(entry.second, value);
            if (is_reading()) {
                map[entry.first] = entry.second;
            }
        });
    }

    /// Throws `Error` for damaged bytes when reading. A writer's values are its caller's to check.
    void refuse_if_reading(const std::string& detail) const {
        if (is_reading()) {
            reader_->refuse(detail);
        }
    }

private:
    ByteReader* reader_ = nullptr;
    ByteWriter* writer_ = nullptr;
};

}  // namespace opennpu
