// opennpu_conformance LOADER: speaks Level Zero to whichever NPU that library finds.
#include "driver.hpp"

namespace opennpu::conformance {
namespace {

const char* loader_file = nullptr;

}  // namespace

const SharedLibrary& loader() {
    static const SharedLibrary library(loader_file);
    return library;
}

}  // namespace opennpu::conformance

int main(int count, char** arguments) {
    ::testing::InitGoogleMock(&count, arguments);
    opennpu::conformance::loader_file = count > 1 ? arguments[1] : opennpu::ze::kLoaderName;
    return RUN_ALL_TESTS();
}
