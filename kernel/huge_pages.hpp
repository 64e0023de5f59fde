// Memory for a run's big arrays. A large model reaches all over them, and with small pages nearly every access would
// also miss the processor's table of pages.
#pragma once

#include <sys/mman.h>

#include <memory_resource>
#include <new>

namespace weir {

class HugePages final : public std::pmr::memory_resource {
public:
    static constexpr std::size_t page = std::size_t{2} << 20U;

    static HugePages& resource() {
        static HugePages stateless;
        return stateless;
    }

private:
    static std::align_val_t alignmentFor(std::size_t bytes) { return std::align_val_t{bytes < page ? 64 : page}; }

    void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override {
        void* memory = ::operator new(bytes, alignmentFor(bytes));
        if (bytes >= page) madvise(memory, bytes, MADV_HUGEPAGE);
        return memory;
    }
    void do_deallocate(void* memory, std::size_t bytes, std::size_t /*alignment*/) override {
        ::operator delete(memory, alignmentFor(bytes));
    }
    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace weir
