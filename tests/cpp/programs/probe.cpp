// Makes the calls in a JSON list on standard input, and prints each outcome with its C++ type, which Python would hide.
// It is an unmodified OpenVINO program: `opennpu exec` decides which plugin it gets. Given the file of the
// virtual NPU's trace, it writes a line there before each call.
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <openvino/runtime/core.hpp>
#include <sstream>

#include "../small_models.hpp"

namespace {

using nlohmann::json;

template <class Read>
json reading(Read read) {
    try {
        const ov::Any value = read();
        return value.empty() ? json{{"type", "empty"}, {"value", ""}}
                             : json{{"type", value.type_info().name()}, {"value", value.as<std::string>()}};
    } catch (const ov::Exception& error) {
        return {{"error", error.what()}};
    }
}

const char* mutability_name(ov::PropertyMutability mutability) {
    if (mutability == ov::PropertyMutability::RO) {
        return "RO";
    }
    return mutability == ov::PropertyMutability::WO ? "WO" : "RW";
}

/// Every listed key and each of `keys`: whether it is listed and how, and what a read gives.
template <class Get>
json listing(const json& keys, Get get) {
    json all = json::object();
    for (const std::string key : keys) {
        all[key] = reading([&] { return get(key); });
    }
    const ov::Any listed = get("SUPPORTED_PROPERTIES");
    for (const auto& key : listed.as<std::vector<ov::PropertyName>>()) {
        all[key] = reading([&] { return get(key); });
        all[key]["listed"] = mutability_name(key.get_mutability());
    }
    all["SUPPORTED_PROPERTIES"].erase("value");
    return all;
}

json perform(ov::Core& core, ov::CompiledModel& compiled, const json& step) {
    ov::AnyMap properties;
    for (const auto& [key, value] : step.value("with", std::map<std::string, std::string>())) {
        properties[key] = value;
    }
    const std::string call = step["call"];
    if (call == "list") {
        return listing(step["keys"], [&](const std::string& key) { return core.get_property("NPU", key, properties); });
    }
    if (call == "get") {
        return reading([&] { return core.get_property("NPU", step["key"].get<std::string>(), properties); });
    }
    if (call == "set") {
        core.set_property("NPU", properties);
        return json::object();
    }
    if (call == "compile") {
        const auto model = opennpu::testing::add_one({step.value("batch", 1), 4});
        model->get_parameters()[0]->set_layout("NC");
        compiled = core.compile_model(model, "NPU", properties);
    } else if (call == "import") {
        std::stringstream blob;
        compiled.export_model(blob);
        compiled = core.import_model(blob, "NPU", properties);
    } else {
        compiled.set_property(properties);
    }
    return listing(step["keys"], [&](const std::string& key) { return compiled.get_property(key); });
}

}  // namespace

int main(int count, char** arguments) try {
    ov::Core core;
    core.get_versions("NPU");
    ov::CompiledModel compiled;
    json outcomes = json::array();
    for (const json& step : json::parse(std::cin)) {
        if (count > 1) {
            std::ofstream(arguments[1], std::ios::app) << "step\n";
        }
        try {
            outcomes.push_back(perform(core, compiled, step));
        } catch (const ov::Exception& error) {
            outcomes.push_back({{"error", error.what()}});
        }
    }
    std::cout << "\n" << outcomes << '\n';
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
