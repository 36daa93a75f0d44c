#include "level_zero/entry_points/entry_point.hpp"

namespace opennpu {

ze::Result record_current_exception() noexcept {
    try {
        try {
            throw;
        } catch (const Refusal& refusal) {
            last_error() = refusal.to_text();
            return refusal.code();
        } catch (const std::exception& exception) {
            const Error error = Error::from_exception(exception);
            last_error() = error.to_text();
            return error.kind() == ErrorKind::OutOfMemory ? ze::Result::OutOfHostMemory : ze::Result::InvalidArgument;
        }
    } catch (...) {
        return ze::Result::Unknown;
    }
}

}  // namespace opennpu
