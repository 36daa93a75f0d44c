// Puts files to <opennpu/loader.hpp> on a stock core, for tests/python/loaders. Each line of the standard input is a
// command, with tabs between its words. The answer is one line of JSON, and it starts with "=" since plugins print too.
#include <fstream>
#include <iostream>
#include <opennpu/loader.hpp>

namespace {

using Words = std::vector<std::string>;
using opennpu::loader_detail::path_of;

std::string contents_of(const std::string& file) {
    std::ostringstream bytes;
    bytes << std::ifstream(path_of(file), std::ios::binary).rdbuf();
    return bytes.str();
}

template <class Items, class Show>
std::string list_of(const Items& items, const Show& show) {
    std::string list;
    for (const auto& item : items) {
        list += (list.empty() ? "" : ",") + show(item);
    }
    return "[" + list + "]";
}

std::string json_of(std::string_view text) {
    return list_of(text, [](char letter) { return std::to_string(static_cast<unsigned char>(letter)); });
}

std::string json_of(opennpu::MemberIndex member) { return member ? std::to_string(*member) : "\"portable\""; }

std::string json_of(opennpu::LoadProblem kind) { return std::to_string(static_cast<int>(kind)); }

std::string json_of(const std::vector<opennpu::PassedOver>& members) {
    return list_of(members,
                   [](const auto& each) { return "[" + json_of(each.member) + "," + json_of(each.kind) + "]"; });
}

std::string json_of(const ov::Tensor& tensor) {
    const std::string_view bytes(static_cast<const char*>(tensor.data()), tensor.get_byte_size());
    return "[\"" + tensor.get_element_type().get_type_name() + "\"," + tensor.get_shape().to_string() + "," +
           json_of(bytes) + "]";
}

/// The cipher of case_runner.py.
ov::EncryptionCallbacks cipher(int key) {
    const auto decrypt = [key](const std::string& text) {
        std::string plain = text.substr(1);
        for (char& letter : plain) {
            letter = static_cast<char>(letter ^ key);
        }
        return plain;
    };
    return {nullptr, decrypt};
}

class Commands {
public:
    std::string run(const Words& words) {
        const std::string& command = words.at(0);
        if (command == "checksums") {  // Of the file's first bytes, for each of the sizes that follow.
            const std::string bytes = contents_of(words.at(1));
            return list_of(Words(words.begin() + 2, words.end()), [&](const std::string& size) {
                return std::to_string(opennpu::loader_detail::checksum(bytes.substr(0, std::stoul(size))));
            });
        }
        if (command == "load") {
            return load(words);
        }
        if (command == "plain") {  // Only OpenVINO's own objects are left when the inference runs.
            ov::InferRequest request =
                ov::CompiledModel(opennpu::load(core_, path_of(words.at(1)))).create_infer_request();
            request.set_input_tensor(tensor_of(request.get_compiled_model().input(), words.at(2), words.at(3)));
            request.infer();
            return json_of(request.get_output_tensor());
        }
        if (command == "set") {
            const auto port = model_.input(std::stoi(words.at(1)));
            request_.set_tensor(port, tensor_of(port, words.at(2), words.at(3)));
        } else if (command == "states") {
            return list_of(request_.query_state(), [](const auto& state) { return '"' + state.get_name() + '"'; });
        } else if (command == "property") {
            core_.set_property("NPU", {{words.at(1), words.at(2)}});
        } else if (command == "reset") {
            request_.reset_state();
        } else if (command == "release") {
            model_ = {};
            request_ = {};
        } else {
            return infer(command == "infer" ? 0 : std::stoi(words.at(1)));
        }
        return "null";
    }

private:
    static ov::Tensor tensor_of(const ov::Output<const ov::Node>& port, const std::string& shape,
                                const std::string& file) {
        ov::Tensor tensor(port.get_element_type(), ov::Shape(shape));
        contents_of(file).copy(static_cast<char*>(tensor.data()), tensor.get_byte_size());
        return tensor;
    }

    /// Takes the file, and then keys and their values. The key "KEY" is the cipher's.
    std::string load(const Words& words) {
        ov::AnyMap config;
        for (std::size_t key = 2; key < words.size(); key += 2) {
            config.insert(words[key] == "KEY" ? ov::cache_encryption_callbacks(cipher(std::stoi(words.at(key + 1))))
                                              : std::pair<std::string, ov::Any>(words[key], words.at(key + 1)));
        }
        model_ = opennpu::load(core_, path_of(words.at(1)), config);
        request_ = model_.create_infer_request();
        const opennpu::LoadReport& report = model_.report();
        return R"({"member":)" + json_of(report.member) + R"(,"passed_over":)" + json_of(report.passed_over) +
               R"(,"text":)" + json_of(std::string_view(report.text())) + "}";
    }

    /// Runs one inference by `infer`, or else that many, of which each is started by the callback of the one before.
    std::string infer(int asynchronous) {
        std::promise<void> last;
        if (asynchronous == 0) {
            request_.infer();
        } else {
            request_.set_callback([&](const std::exception_ptr& error) {
                return --asynchronous > 0 && !error ? request_.start_async() : last.set_value();
            });
            request_.start_async();
            last.get_future().wait();
            request_.wait_for(std::chrono::milliseconds(1));
            request_.wait();
        }
        std::size_t index = 0;
        return list_of(model_.outputs(), [&](const auto& port) {
            const ov::Tensor tensor = request_.get_output_tensor(index++);
            const bool is_same =
                request_.get_tensor(port).data() == tensor.data() &&
                (port.get_names().empty() || request_.get_tensor(port.get_any_name()).data() == tensor.data());
            return is_same ? json_of(tensor) : "null";
        });
    }

    ov::Core core_;
    opennpu::LoadedModel model_;
    opennpu::LoadedRequest request_;
};

}  // namespace

int main() try {
    Commands commands;
    for (std::string line; std::getline(std::cin, line);) {
        Words words;
        std::istringstream stream(line);
        for (std::string word; std::getline(stream, word, '\t');) {
            words.push_back(word);
        }
        std::string answer;
        try {
            answer = commands.run(words);
        } catch (const opennpu::LoadError& error) {
            answer = R"({"error":)" + json_of(error.kind) + R"(,"passed_over":)" + json_of(error.passed_over) +
                     R"(,"text":)" + json_of(std::string_view(error.what())) + "}";
        } catch (const ov::Exception& error) {
            answer = R"({"passed_over":[],"text":)" + json_of(std::string_view(error.what())) + "}";
        }
        std::cout << "\n=" << answer << '\n' << std::flush;
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
