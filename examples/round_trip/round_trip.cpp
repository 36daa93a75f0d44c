// Ships a compiled model with nothing but OpenVINO's public API.
//
//   round_trip export MODEL BLOB    compiles, and writes the blob with its requirements beside it
//   round_trip import MODEL BLOB    checks the requirements, imports, infers, and compares with the CPU
//
// With no NPU, set OPENNPU_VIRTUAL=lunar-lake.
#include <cmath>
#include <fstream>
#include <iostream>
#include <opennpu/properties.hpp>
#include <openvino/runtime/core.hpp>

namespace {

void export_blob(ov::Core& core, const std::string& model, const std::string& blob) {
    ov::CompiledModel compiled = core.compile_model(model, "NPU");
    std::ofstream file(blob, std::ios::binary);
    compiled.export_model(file);
    std::ofstream(blob + ".requirements") << compiled.get_property(ov::runtime_requirements);
}

/// For a model whose first input and first output are f32.
std::vector<float> infer(ov::CompiledModel compiled) {
    ov::InferRequest request = compiled.create_infer_request();
    ov::Tensor input = request.get_input_tensor(0);
    for (std::size_t index = 0; index < input.get_size(); ++index) {
        input.data<float>()[index] = std::sin(static_cast<float>(index));
    }
    request.infer();
    const ov::Tensor output = request.get_output_tensor(0);
    return {output.data<float>(), output.data<float>() + output.get_size()};
}

bool import_blob(ov::Core& core, const std::string& model, const std::string& blob) {
    std::string requirements;
    std::ifstream(blob + ".requirements") >> requirements;
    const ov::AnyMap question{{ov::runtime_requirements.name(), requirements}};
    if (core.get_property("NPU", ov::compatibility_check, question) == ov::CompatibilityCheck::UNSUPPORTED) {
        std::cout << core.get_property("NPU", opennpu::compatibility_report, question) << '\n';
        return false;
    }
    std::ifstream file(blob, std::ios::binary);
    const std::vector<float> result = infer(core.import_model(file, "NPU"));
    const std::vector<float> expected =
        infer(core.compile_model(model, "CPU", ov::hint::inference_precision(ov::element::f32)));
    const auto close = [](float one, float other) { return std::abs(one - other) <= 1e-3F; };
    const bool matches = std::equal(result.begin(), result.end(), expected.begin(), expected.end(), close);
    std::cout << (matches ? "The result matches the CPU's.\n" : "The result differs from the CPU's.\n");
    return matches;
}

}  // namespace

int main(int count, char** arguments) try {
    const std::vector<std::string> words(arguments + 1, arguments + count);
    if (words.size() != 3 || (words[0] != "export" && words[0] != "import")) {
        std::cerr << "Usage: round_trip export|import MODEL BLOB\n";
        return 2;
    }
    ov::Core core(OPENNPU_PLUGINS_XML);  // The one line that differs from a program for Intel's plugin.
    if (words[0] == "export") {
        export_blob(core, words[1], words[2]);
        return 0;
    }
    return import_blob(core, words[1], words[2]) ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
