#include "openvino/plugin_abi/boundary.hpp"

#include "base/error.hpp"

namespace opennpu {
namespace {

class Refused final : public ov::Exception {
public:
    explicit Refused(const std::string& text) : ov::Exception(text) {}
};

}  // namespace

std::exception_ptr current_as_openvino_exception() {
    try {
        throw;
    } catch (const ov::Exception&) {
        return std::current_exception();
    } catch (const std::exception& error) {
        return std::make_exception_ptr(Refused(Error::from_exception(error).to_text()));
    }
}

}  // namespace opennpu
