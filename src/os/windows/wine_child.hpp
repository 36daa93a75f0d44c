// A program under Wine that serves a library to a host on Linux. Its channel to the host is standard input.
#pragma once

#include <windows.h>
#include <winternl.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>

namespace opennpu::wine_child {

inline constexpr std::size_t kLargestPiece = std::size_t{1} << 24U;

/// Ends this process without running the libraries' exit handlers, since another thread may still be compiling.
[[noreturn]] inline void end(unsigned status) {
    static_cast<void>(std::fflush(nullptr));
    TerminateProcess(GetCurrentProcess(), status);
    ExitProcess(status);
}

inline LONG WINAPI report_crash(EXCEPTION_POINTERS* crash) {
    const DWORD code = crash->ExceptionRecord->ExceptionCode;
    const char* kind = code == EXCEPTION_ACCESS_VIOLATION ? "an access violation" : "an exception";
    kind = code == EXCEPTION_INT_DIVIDE_BY_ZERO ? "a division by zero" : kind;
    kind = code == EXCEPTION_STACK_OVERFLOW ? "a stack overflow" : kind;
    static_cast<void>(std::fprintf(stderr, "It crashed with %s (0x%lx).\n", kind, code));
    end(1);
}

template <class Byte, class Transfer>
void transfer_all(HANDLE channel, Byte* data, std::size_t size, Transfer transfer) {
    for (DWORD done = 0; size > 0; data += done, size -= done) {
        const auto piece = static_cast<DWORD>(std::min(size, kLargestPiece));
        if (transfer(channel, data, piece, &done, nullptr) == 0 || done == 0) {
            end(0);
        }
    }
}

/// Wine's first process starts its services, and any that comes meanwhile waits up to five minutes for this event. We
/// run without the services, so nothing else would set it.
inline void end_waits_for_boot() {
    using CreateEventInNamespace = NTSTATUS(NTAPI*)(HANDLE*, ACCESS_MASK, OBJECT_ATTRIBUTES*, int kind, BOOLEAN is_set);
    std::wstring path = L"\\KernelObjects\\__wineboot_event";
    const auto size = static_cast<USHORT>(path.size() * sizeof(wchar_t));
    UNICODE_STRING name{size, size, path.data()};
    OBJECT_ATTRIBUTES attributes{.Length = sizeof(attributes), .ObjectName = &name, .Attributes = OBJ_OPENIF};
    void* const create = reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "NtCreateEvent"));
    HANDLE event = nullptr;  // It stays open, so that later processes find it set.
    reinterpret_cast<CreateEventInNamespace>(create)(&event, EVENT_ALL_ACCESS, &attributes, 0, TRUE);
    SetEvent(event);
}

inline void start_thread(std::function<void()> work) {
    const auto run = [](void* owned) -> DWORD {
        (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()>*>(owned)))();
        return 0;
    };
    HANDLE thread = CreateThread(nullptr, 0, run, new std::function<void()>(std::move(work)), 0, nullptr);
    if (thread == nullptr) {
        end(1);
    }
    CloseHandle(thread);
}

/// The channel to the host. Each call ends this process if the host is gone. Make one first in `main`.
class HostChannel {
public:
    HostChannel() {
        end_waits_for_boot();
        // Wine opens standard input for reading alone.
        DuplicateHandle(GetCurrentProcess(), GetStdHandle(STD_INPUT_HANDLE), GetCurrentProcess(), &handle_,
                        GENERIC_READ | GENERIC_WRITE, FALSE, 0);
    }

    void receive(void* data, std::size_t size) const {
        transfer_all(handle_, static_cast<char*>(data), size, ReadFile);
    }
    void send(const void* data, std::size_t size) const {
        transfer_all(handle_, static_cast<const char*>(data), size, WriteFile);
    }

private:
    HANDLE handle_ = nullptr;
};

/// Loads a library of `folder`, and returns a function that finds its symbols. Ends this process if it cannot be
/// loaded.
inline std::function<void*(const char*)> load_library(const wchar_t* folder, const wchar_t* name) {
    SetDllDirectoryW(folder);
    HMODULE library = LoadLibraryW(name);
    if (library == nullptr) {
        static_cast<void>(std::fprintf(stderr, "Wine could not load it (error %lu).\n", GetLastError()));
        end(1);
    }
    return [library](const char* symbol) {
        SetUnhandledExceptionFilter(report_crash);  // Before each call, since the library may have set its own.
        return reinterpret_cast<void*>(GetProcAddress(library, symbol));
    };
}

}  // namespace opennpu::wine_child
