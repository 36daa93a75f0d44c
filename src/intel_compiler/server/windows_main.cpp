// opennpu-compiler.exe FOLDER: serves the Windows compiler in that folder, under Wine. Its channel is standard input.
#include <windows.h>
#include <winternl.h>

#include <cstdio>

#include "intel_compiler/server/server.hpp"

namespace {

constexpr std::size_t kLargestPiece = std::size_t{1} << 24U;

/// With none of the libraries' exit handlers, since a compile may be at work.
[[noreturn]] void end(unsigned status) {
    static_cast<void>(std::fflush(nullptr));
    TerminateProcess(GetCurrentProcess(), status);
    ExitProcess(status);
}

LONG WINAPI report_crash(EXCEPTION_POINTERS* crash) {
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
void end_waits_for_boot() {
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

void start_thread(std::function<void()> work) {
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

}  // namespace

int wmain(int count, wchar_t** arguments) {  // NOLINT(bugprone-exception-escape): that is reported as a crash.
    end_waits_for_boot();
    HANDLE channel = nullptr;  // Wine opens standard input for reading alone.
    DuplicateHandle(GetCurrentProcess(), GetStdHandle(STD_INPUT_HANDLE), GetCurrentProcess(), &channel,
                    GENERIC_READ | GENERIC_WRITE, FALSE, 0);
    SetDllDirectoryW(arguments[count - 1]);
    HMODULE library = LoadLibraryW(L"openvino_intel_npu_compiler_loader.dll");
    if (library == nullptr) {
        static_cast<void>(std::fprintf(stderr, "Wine could not load it (error %lu).\n", GetLastError()));
        end(1);
    }
    opennpu::bridge::serve({
        .receive = [&](void* data,
                       std::size_t size) { transfer_all(channel, static_cast<char*>(data), size, ReadFile); },
        .send = [&](const void* data,
                    std::size_t size) { transfer_all(channel, static_cast<const char*>(data), size, WriteFile); },
        .find =
            [&](const char* name) {
                SetUnhandledExceptionFilter(report_crash);  // Again and again, since the compiler sets its own.
                return reinterpret_cast<void*>(GetProcAddress(library, name));
            },
        .start_thread = start_thread,
    });
}
