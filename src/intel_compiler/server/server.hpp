// The body of the process that holds Intel's compiler. The Linux program and the Windows one under Wine share it, so it
// uses only the standard library. compiler_protocol.hpp describes the messages.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <tuple>

#include "intel_compiler/server/compiler_protocol.hpp"

namespace opennpu::bridge {

/// What the Linux program and the Windows one each supply.
struct System {
    /// These two end the process if the host is gone.
    std::function<void(void* data, std::size_t size)> receive;
    std::function<void(const void* data, std::size_t size)> send;
    /// Finds a function of the compiler's library, or returns null.
    std::function<void*(const char* name)> find;
    std::function<void(std::function<void()> work)> start_thread;
};

#define OPENNPU_CALL(name) function<decltype(vcl::name)>(#name)

/// One request and its answer. The constructor blocks until it has received the request. The object is also the
/// allocator from which the compiler gets memory for its graphs.
class Exchange : vcl::Allocator {
public:
    explicit Exchange(const System& system) : vcl::Allocator{give, take_back}, system_(system) {
        system_.receive(&request_, sizeof(request_));
        for (auto [part, size] : {std::pair(&text_, request_.text_size), std::pair(&data_, request_.data_size)}) {
            part->resize(size);
            system_.receive(part->data(), size);
        }
    }

    void answer() {
        const auto start = std::chrono::steady_clock::now();
        try {
            work();
        } catch (const Failed&) {
            graphs_.clear();
        }
        if (compiler_ != nullptr) {
            OPENNPU_CALL(vclCompilerDestroy)(compiler_);
        }
        head_.microseconds = (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1);
        std::string().swap(data_);
        static_cast<void>(std::fflush(nullptr));
        head_.graphs = static_cast<std::uint32_t>(graphs_.size());
        head_.log_size = log_text_.size();
        head_.text_size = answer_.size();
        system_.send(&head_, sizeof(head_));
        system_.send(log_text_.data(), log_text_.size());
        system_.send(answer_.data(), answer_.size());
        for (const std::string& graph : graphs_) {
            const std::uint64_t size = graph.size();
            system_.send(&size, sizeof(size));
            system_.send(graph.data(), size);
        }
    }

private:
    /// Ends `work` early. The status and the log text have been stored by then.
    struct Failed : std::exception {};

    static std::uint8_t* bytes_of(std::string& text) { return reinterpret_cast<std::uint8_t*>(text.data()); }

    static std::uint8_t* give(vcl::Allocator* self, std::uint64_t size) noexcept {
        try {
            return bytes_of(static_cast<Exchange*>(self)->graphs_.emplace_back(size, '\0'));
        } catch (const std::exception&) {
            return nullptr;
        }
    }
    static void take_back(vcl::Allocator* self,
                          std::uint8_t* memory) noexcept {  // NOLINT(readability-non-const-parameter)
        static_cast<Exchange*>(self)->graphs_.remove_if([&](std::string& graph) { return bytes_of(graph) == memory; });
    }

    template <class Function>
    Function* function(const char* name) {
        void* const address = system_.find(name);
        if (address == nullptr) {
            head_.result = vcl::Status::UnsupportedFeature;
            log_text_ = std::string("The compiler has no function ") + name + ".";
            throw Failed();
        }
        return reinterpret_cast<Function*>(address);
    }

    /// Fetches a text by VCL's pair of calls: one for the size, and one for the contents.
    template <class Call>
    static vcl::Status fetch(std::string& text, Call call) {
        std::uint64_t size = 0;
        vcl::Status result = call(nullptr, &size);
        text.resize(result == vcl::Status::Success ? size : 0);
        result = text.empty() ? result : call(text.data(), &size);
        text.resize(std::min(text.size(), text.find('\0')));
        return result;
    }

    void check(vcl::Status result) {
        if (result == vcl::Status::Success) {
            return;
        }
        if (log_ != nullptr) {
            fetch(log_text_,
                  [&](char* text, auto* size) { return OPENNPU_CALL(vclLogHandleGetString)(log_, size, text); });
        }
        head_.result = result;
        throw Failed();
    }

    void work() {
        using protocol::Ask;
        vcl::ApiVersion profiling{};
        check(OPENNPU_CALL(vclGetVersion)(&head_.api, &profiling));
        if (std::tie(head_.api.major, head_.api.minor) < std::tie(vcl::kApiVersion.major, vcl::kApiVersion.minor)) {
            // An older VCL has other functions. The host sees the version in the answer, and refuses the compiler.
            return;
        }
        if (request_.ask == Ask::DecodeProfile) {
            return decode_profile();
        }
        check(OPENNPU_CALL(vclCompilerCreate)(&request_.desc, &request_.device, &compiler_, &log_));
        if (request_.ask == Ask::Describe) {
            describe();
        } else if (request_.ask == Ask::Accepts) {
            const char* value = data_.empty() ? nullptr : data_.c_str();
            head_.result = OPENNPU_CALL(vclGetCompilerIsOptionSupported)(compiler_, text_.c_str(), value);
        } else if (request_.ask == Ask::Query) {
            query();
        } else {
            compile();
        }
    }

    vcl::JobDesc job() { return {bytes_of(data_), data_.size(), text_.c_str(), text_.size()}; }

    void describe() {
        vcl::CompilerProperties properties{};
        check(OPENNPU_CALL(vclCompilerGetProperties)(compiler_, &properties));
        head_.compiler = properties.version;
        check(fetch(answer_, [&](char* text, auto* size) {
            return OPENNPU_CALL(vclGetCompilerSupportedOptions)(compiler_, text, size);
        }));
        answer_.insert(0, std::string(properties.id != nullptr ? properties.id : "") + "\n");
    }

    void compile() {
        vcl::ExecutableHandle* executable = nullptr;
        if (request_.ask == protocol::Ask::CompileWeightless) {
            check(OPENNPU_CALL(vclAllocatedExecutableCreateWSOneShot2)(compiler_, job(), this, &executable));
        } else {
            std::uint8_t* blob = nullptr;
            std::uint64_t size = 0;
            check(OPENNPU_CALL(vclAllocatedExecutableCreate4)(compiler_, job(), this, &blob, &size, &executable));
            graphs_.remove_if([&](std::string& graph) { return bytes_of(graph) != blob; });
            graphs_.resize(1);
            graphs_.front().resize(size);
        }
        const vcl::Status result = fetch(answer_, [&](char* text, auto* size) {
            return OPENNPU_CALL(vclExecutableGetCompatibilityString)(executable, text, size);
        });
        OPENNPU_CALL(vclExecutableDestroy)(executable);
        check(result == vcl::Status::UnsupportedFeature ? vcl::Status::Success : result);
    }

    void query() {
        vcl::QueryHandle* query = nullptr;
        check(OPENNPU_CALL(vclQueryNetworkCreate)(compiler_, job(), &query));
        const vcl::Status result =
            fetch(answer_, [&](char* text, auto* size) { return OPENNPU_CALL(vclQueryNetwork)(query, text, size); });
        OPENNPU_CALL(vclQueryNetworkDestroy)(query);
        check(result);
    }

    void decode_profile() {
        const vcl::ProfilingInput input{bytes_of(data_), data_.size(), bytes_of(text_), text_.size()};
        vcl::ProfilingHandle* profiling = nullptr;
        check(OPENNPU_CALL(vclProfilingCreate)(&input, &profiling, &log_));
        const std::unique_ptr<vcl::ProfilingHandle, vcl::Status (*)(vcl::ProfilingHandle*)> owned(
            profiling, OPENNPU_CALL(vclProfilingDestroy));
        vcl::ProfilingOutput output{};
        check(OPENNPU_CALL(vclGetDecodedProfilingBuffer)(profiling, vcl::ProfilingOutput::kLayers, &output));
        graphs_.emplace_back(output.data, output.data + output.size);
    }

    const System& system_;
    protocol::CompilerRequestHead request_;
    std::string text_;
    std::string data_;

    vcl::Compiler* compiler_ = nullptr;
    vcl::LogHandle* log_ = nullptr;

    protocol::CompilerAnswerHead head_;
    std::string log_text_;
    std::string answer_;
    std::list<std::string> graphs_;
};

#undef OPENNPU_CALL

/// The host sends a request only after the last answer. So this thread is always receiving, and sees the host go even
/// in the middle of a compile.
[[noreturn]] inline void serve(const System& system) {
    while (true) {
        system.start_thread([exchange = std::make_shared<Exchange>(system)] { exchange->answer(); });
    }
}

}  // namespace opennpu::bridge
