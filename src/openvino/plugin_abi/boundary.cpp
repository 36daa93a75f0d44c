#include "openvino/plugin_abi/boundary.hpp"

namespace opennpu {
namespace {

/// The constructor of `ov::Exception` is protected, and its `create` would add a source location to the message.
class BoundaryException final : public ov::Exception {
public:
    explicit BoundaryException(const std::string& text) : ov::Exception(text) {}
};

}  // namespace

std::exception_ptr current_as_openvino_exception() {
    try {
        throw;
    } catch (const ov::Exception&) {
        return std::current_exception();
    } catch (const std::exception& error) {
        return std::make_exception_ptr(BoundaryException(Error::from_exception(error).to_text()));
    }
}

}  // namespace opennpu
