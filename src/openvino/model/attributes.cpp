#include "openvino/model/attributes.hpp"

#include <openvino/core/attribute_visitor.hpp>

namespace opennpu {
namespace {

class AttributeReader final : public ov::AttributeVisitor {
public:
    explicit AttributeReader(Attributes& found) : found_(found) {}

    using ov::AttributeVisitor::on_adapter;
    void on_adapter(const std::string& /*name*/, ov::ValueAccessor<void>& /*value*/) override {}
    void on_adapter(const std::string& /*name*/, ov::ValueAccessor<std::shared_ptr<ov::Model>>& /*value*/) override {}
    void on_adapter(const std::string& name, ov::ValueAccessor<std::string>& value) override {
        found_.texts[name] = value.get();
    }
    void on_adapter(const std::string& name, ov::ValueAccessor<bool>& value) override {
        found_.texts[name] = value.get() ? "true" : "false";
    }
    void on_adapter(const std::string& name, ov::ValueAccessor<std::int64_t>& value) override {
        found_.lists[name] = {value.get()};
    }
    void on_adapter(const std::string& name, ov::ValueAccessor<std::vector<std::int64_t>>& value) override {
        found_.lists[name] = value.get();
    }
    void on_adapter(const std::string& name, ov::ValueAccessor<std::vector<std::uint64_t>>& value) override {
        found_.lists[name] = {value.get().begin(), value.get().end()};
    }

private:
    Attributes& found_;
};

}  // namespace

Attributes::Attributes(ov::Node& node) {
    AttributeReader reader(*this);
    node.visit_attributes(reader);
}

std::string Attributes::text(const std::string& name) const { return texts.contains(name) ? texts.at(name) : ""; }

}  // namespace opennpu
