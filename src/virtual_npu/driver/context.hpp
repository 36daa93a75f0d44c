#pragma once

#include <map>

#include "os/file_system.hpp"
#include "os/shared_buffer.hpp"
#include "virtual_npu/machine/machine.hpp"

namespace opennpu::virtual_npu {

/// One import of a DMA-BUF. The kernel gives all imports of a buffer one handle, and Intel's driver closes that with
/// the first of them to end (intel/linux-npu-driver, umd/vpu_driver/source/memory/vpu_buffer_object.cpp).
struct DmaBufImport {
    struct KernelHandle {
        FileIdentity buffer;
        std::atomic<bool> is_closed = false;
    };

    explicit DmaBufImport(std::shared_ptr<KernelHandle> given) : handle(std::move(given)) {}
    DmaBufImport(const DmaBufImport&) = delete;
    DmaBufImport& operator=(const DmaBufImport&) = delete;
    ~DmaBufImport() { handle->is_closed = true; }

    const std::shared_ptr<KernelHandle> handle;
};

/// Memory that the device can reach: the driver's own, or a caller's that was imported.
struct Allocation {
    /// Set only for the driver's own memory, which counts against the machine's.
    std::shared_ptr<void> claim;
    /// Keeps the pages mapped. Null for imported host memory, which stays the caller's.
    std::shared_ptr<void> owner;
    MutableBytes bytes;
    bool is_read_only = false;
    std::uint64_t id = 0;
    std::shared_ptr<const DmaBufImport> dma_buf;
};

/// Owns the memory that the device can reach, and knows whether the device was lost. Thread-safe. Its functions refuse
/// by throwing `Refusal`.
class VirtualContext : public Object<ze::ContextHandle> {
public:
    /// Intel's plugin has one context for all its cores, so a new core in a forked child is given the parent's
    /// (`getInstance` in openvinotoolkit/openvino, src/plugins/intel_npu/src/utils/src/zero/zero_init.cpp).
    static constexpr bool kSurvivesFork = true;

    explicit VirtualContext(Machine& owner) : machine(share(owner)) {}

    /// Returns whole pages, all zero.
    void* allocate(std::size_t size);
    void* import(MutableBytes memory, bool read_only);
    /// Maps the whole file. Any file that can be mapped may play a DMA-BUF, such as one from `memfd_create`.
    void* import_dma_buf(int descriptor);
    void free(void* memory);

    /// The allocation that holds the address, if any does.
    std::shared_ptr<const Allocation> find(const void* address) const;
    /// Throws `Refusal` unless the device can reach the whole range.
    std::shared_ptr<const Allocation> require_reachable(const void* address, std::size_t size) const;

    /// Counts an inference when it is submitted, and not when it runs, so that the same ones fail on every run. Returns
    /// false from the one at which the profile loses the device. Other contexts are not affected.
    bool admit_inference();
    /// Marks the device as lost, and throws the `Refusal` for that.
    [[noreturn]] void lose();
    void require_alive();

    const std::shared_ptr<Machine> machine;
    std::atomic<std::size_t> queues = 0;

private:
    void* add(Allocation described);
    std::shared_ptr<DmaBufImport::KernelHandle> handle_of(const FileIdentity& buffer);

    /// `fork_mutex` guards these three, so that a forked child finds them whole. No allocation may be destroyed while
    /// it is held.
    std::map<const std::uint8_t*, std::shared_ptr<const Allocation>> allocations_;
    std::uint64_t last_id_ = 0;
    std::vector<std::shared_ptr<DmaBufImport::KernelHandle>> handles_;
    /// Set when the inference that loses the device is submitted. `lost_` follows when that inference runs.
    std::atomic<bool> doomed_ = false;
    std::atomic<bool> lost_ = false;
};

}  // namespace opennpu::virtual_npu
