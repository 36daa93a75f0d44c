#include "openvino/model/serialized_model.hpp"

#include <cstdlib>
#include <openvino/pass/serialize.hpp>
#include <sstream>

#include "formats/model_parts.hpp"
#include "os/page_buffer.hpp"

namespace opennpu {
namespace {

constexpr std::size_t kUsualXmlPerOperation = 1024;

/// Collects the weights. It grows with realloc, which remaps a large block instead of copying it, so that there are
/// never two copies of them in memory.
class GrowingBuffer final : public std::streambuf {
public:
    /// `prepend` has to move the contents only if its text is larger than `room_in_front`.
    explicit GrowingBuffer(std::size_t room_in_front) : start_(room_in_front), end_(room_in_front) { reserve(end_); }

    void prepend(std::string_view text) {
        if (const std::size_t lacking = text.size() - std::min(text.size(), start_); lacking > 0) {
            reserve(end_ + lacking);
            std::memmove(data_.get() + text.size(), data_.get() + start_, end_ - start_);
            start_ += lacking;
            end_ += lacking;
        }
        start_ -= text.size();
        text.copy(data_.get() + start_, text.size());
    }
    std::string_view contents() const { return {data_.get() + start_, end_ - start_}; }

private:
    void reserve(std::size_t size) {
        if (size > capacity_) {
            const std::size_t capacity = size + size / 4;
            char* grown = static_cast<char*>(std::realloc(data_.get(), capacity));
            if (grown == nullptr) {
                throw std::bad_alloc();
            }
            static_cast<void>(data_.release());
            data_.reset(grown);
            capacity_ = capacity;
            prefer_huge_pages(grown);
        }
    }

    std::streamsize xsputn(const char* text, std::streamsize count) override {
        reserve(end_ + count);
        std::copy_n(text, count, data_.get() + end_);
        end_ += count;
        return count;
    }

    int_type overflow(int_type letter) override {
        const char byte = traits_type::to_char_type(letter);
        xsputn(&byte, 1);
        return letter;
    }

    pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode /*mode*/) override {
        return offset == 0 && from == std::ios::cur ? static_cast<off_type>(end_ - start_) : -1;
    }

    std::unique_ptr<char, void (*)(void*)> data_{nullptr, std::free};
    std::size_t start_;
    std::size_t end_;
    std::size_t capacity_ = 0;
};

}  // namespace

SharedBytes serialize_model(const std::shared_ptr<ov::Model>& model, Version compiler) {
    const auto buffer = std::make_shared<GrowingBuffer>(kUsualXmlPerOperation * (model->get_ordered_ops().size() + 1));
    std::ostream weights(buffer.get());
    weights.exceptions(std::ios::badbit);
    std::ostringstream xml;
    ov::pass::Serialize(xml, weights).run_on_model(model);

    ByteWriter front;
    front.number<std::uint16_t>(compiler.major);
    front.number<std::uint16_t>(compiler.minor);
    front.number<std::uint32_t>(ModelParts::kCount);
    front.text<std::uint64_t>(std::move(xml).str());
    front.count<std::uint64_t>(buffer->contents().size());
    buffer->prepend(front.data());
    return {as_bytes(buffer->contents()), buffer};
}

}  // namespace opennpu
