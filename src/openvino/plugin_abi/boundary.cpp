#include "openvino/plugin_abi/boundary.hpp"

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
    } catch (const std::bad_alloc&) {
        return std::make_exception_ptr(Refused("The host is out of memory."));
    } catch (const std::exception& error) {
        return std::make_exception_ptr(Refused(error.what()));
    }
}

}  // namespace opennpu
