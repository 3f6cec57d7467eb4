// Device memory is mapped twice. At the device's address it faults, except while a kernel uses it.
// Copies go through the other mapping.

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <vector>

#include "driver.h"

using namespace emulator;

namespace {

constexpr size_t ALIGNMENT = 256, GUARD = 1 << 20, GARBAGE = 1 << 16;

struct Allocation {
    CUcontext context;
    size_t bytes;
    char *alias;
    // The pages at the device's address, which a variable does not have.
    char *pages = nullptr;
    size_t span = 0;
};

auto &allocations = *new std::map<CUdeviceptr, Allocation>;
auto &pinned = *new std::map<void *, size_t>;
// The handler of a fault must not allocate.
const Allocation *opened[4096];
size_t opened_count, times_pinned;

size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

// The allocation that holds all of these bytes.
const std::pair<const CUdeviceptr, Allocation> *find(CUdeviceptr address, size_t bytes = 1) {
    auto after = allocations.upper_bound(address);
    if (after == allocations.begin()) return nullptr;
    auto &found = *--after;
    return bytes <= found.second.bytes && address - found.first <= found.second.bytes - bytes ? &found : nullptr;
}

char *alias(CUdeviceptr address, size_t bytes) {
    auto found = find(address, bytes);
    return found ? found->second.alias + (address - found->first) : nullptr;
}

// One end of a copy: the device's address, or else the host's.
struct End {
    CUdeviceptr address;
    const void *host;
    char *resolve(size_t bytes) const { return host ? (char *)host : alias(address, bytes); }
};

// Even a copy from pageable memory is put off, since the driver only says that it might not be.
CUresult copy(End to, End from, size_t bytes, CUstream stream) {
    IN_CONTEXT;
    if (!bytes) return CUDA_SUCCESS;
    REQUIRE(to.resolve(bytes) && from.resolve(bytes), INVALID_VALUE);
    return enqueue(context, stream, [=] {
        REQUIRE(to.resolve(bytes) && from.resolve(bytes), ILLEGAL_ADDRESS);
        memcpy(to.resolve(bytes), from.resolve(bytes), bytes);
        return CUDA_SUCCESS;
    });
}

}  // namespace

void emulator::add_variable(CUcontext context, void *address, size_t bytes) {
    allocations[CUdeviceptr(address)] = {context, bytes, (char *)address};
}

void emulator::remove_variable(void *address) { allocations.erase(CUdeviceptr(address)); }

bool emulator::open_memory(CUcontext context, void *address) {
    auto found = find(CUdeviceptr(address));
    if (!found || !found->second.pages || found->second.context != context) return false;
    if (opened_count == std::size(opened)) close_memory();
    opened[opened_count++] = &found->second;
    return !mprotect(found->second.pages, found->second.span, PROT_READ | PROT_WRITE);
}

bool emulator::is_allocated(const void *address) { return find(CUdeviceptr(address)); }

void emulator::close_memory() {
    for (; opened_count; opened_count--) mprotect(opened[opened_count - 1]->pages, opened[opened_count - 1]->span, PROT_NONE);
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
    IN_CONTEXT;
    REQUIRE(address && bytes, INVALID_VALUE);
    REQUIRE(bytes <= memory() - context->allocated, OUT_OF_MEMORY);
    // It ends as near to the guard as its alignment allows.
    size_t span = round_up(bytes, getpagesize()), lead = span - round_up(bytes, ALIGNMENT);
    int flags = MAP_ANONYMOUS | MAP_NORESERVE;
    auto alias = (char *)mmap(nullptr, span, PROT_READ | PROT_WRITE, flags | MAP_SHARED, -1, 0);
    auto guarded = (char *)mmap(nullptr, span + 2 * GUARD, PROT_NONE, flags | MAP_PRIVATE, -1, 0);
    REQUIRE(alias != MAP_FAILED && guarded != MAP_FAILED, OUT_OF_MEMORY);
    char *pages = guarded + GUARD;
    REQUIRE(mremap(alias, 0, span, MREMAP_MAYMOVE | MREMAP_FIXED, pages) == pages, OUT_OF_MEMORY);
    mprotect(pages, span, PROT_NONE);
    memset(alias, 0xa5, std::min(span, GARBAGE));
    allocations[*address = CUdeviceptr(pages + lead)] = {context, bytes, alias + lead, pages, span};
    context->allocated += bytes;
    return CUDA_SUCCESS;
}

// It does not wait for the commands that use the memory, since the driver only says that it may.
CUresult cuMemFree(CUdeviceptr address) {
    IN_CONTEXT;
    REQUIRE(allocations.count(address) && allocations[address].pages, INVALID_VALUE);
    Allocation freed = allocations.extract(address).mapped();
    munmap(freed.alias - (address - CUdeviceptr(freed.pages)), freed.span);
    munmap(freed.pages - GUARD, freed.span + 2 * GUARD);
    freed.context->allocated -= freed.bytes;
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *free, size_t *total) {
    IN_CONTEXT;
    *free = (*total = memory()) - context->allocated;
    return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange(CUdeviceptr *start, size_t *bytes, CUdeviceptr address) {
    IN_CONTEXT;
    REQUIRE(find(address), NOT_FOUND);
    if (start) *start = find(address)->first;
    if (bytes) *bytes = find(address)->second.bytes;
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
    STARTED;
    REQUIRE(find(address), INVALID_VALUE);
    CUcontext context = find(address)->second.context;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: *(CUcontext *)value = context; break;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: *(unsigned *)value = CU_MEMORYTYPE_DEVICE; break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *(int *)value = context->card; break;
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE: *(bool *)value = find(address)->second.pages; break;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

CUresult cuMemAllocHost(void **start, size_t bytes) {
    IN_CONTEXT;
    *start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | MAP_PRIVATE, -1, 0);
    REQUIRE(*start != MAP_FAILED, OUT_OF_MEMORY);
    pinned[*start] = bytes;
    times_pinned++;
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *start) {
    IN_CONTEXT;
    REQUIRE(pinned.count(start), INVALID_VALUE);
    munmap(start, pinned.extract(start).mapped());
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
    return copy({to, nullptr}, {0, from}, bytes, stream);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return copy({0, to}, {from, nullptr}, bytes, stream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return copy({to, nullptr}, {from, nullptr}, bytes, stream);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes) { return cuMemcpyHtoDAsync(to, from, bytes, nullptr); }
CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes) { return cuMemcpyDtoHAsync(to, from, bytes, nullptr); }

// For tests: where a network card would find the memory at `address`, which may be the host's.
extern "C" void *cuda_emulator_alias(const void *address) {
    std::lock_guard<std::mutex> guard(lock);
    char *found = alias(CUdeviceptr(address), 1);
    return found ? found : (void *)address;
}

extern "C" size_t cuda_emulator_times_pinned() {
    std::lock_guard<std::mutex> guard(lock);
    return times_pinned;
}
