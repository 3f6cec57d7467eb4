// What the parts of the driver share. One lock guards all of it, and is held while kernels run.
#pragma once

#include <cuda.h>

#include <cstdlib>
#include <deque>
#include <functional>
#include <mutex>
#include <set>

#include "program.h"

struct CUctx_st {
    int card = 0;
    // Once set, every call returns it.
    CUresult fault = CUDA_SUCCESS;
    size_t allocated = 0;
    std::set<CUstream> streams;
};

// Commands run only when something waits for them, so that a missing wait shows.
struct CUstream_st {
    bool follows_default;
    std::deque<std::function<CUresult()>> commands;
};

#define REQUIRE(condition, code) \
    if (!(condition)) return CUDA_ERROR_##code
#define TRY(call) \
    if (CUresult failure = (call)) return failure
// Starts a call that needs `cuInit`.
#define STARTED \
    std::lock_guard<std::mutex> guard(emulator::lock); \
    REQUIRE(emulator::is_started, NOT_INITIALIZED)
// Starts a call that needs a current context, and names that `context`.
#define IN_CONTEXT \
    STARTED; \
    CUcontext context = emulator::current(); \
    REQUIRE(context, INVALID_CONTEXT); \
    TRY(context->fault)

namespace emulator {

constexpr int MOST_THREADS = 1024, SHARED = 48 << 10, SHARED_ON_REQUEST = 227 << 10, REGISTERS = 1 << 16;
constexpr unsigned BLOCK[3] = {1024, 1024, 64}, GRID[3] = {0x7fffffff, 65535, 65535};

extern std::mutex lock;
extern bool is_started;

inline long setting(const char *variable, long otherwise) {
    const char *value = getenv(variable);
    return value ? atol(value) : otherwise;
}
inline int architecture() { return setting("CUDA_EMULATOR_ARCHITECTURE", 90); }
inline size_t memory() { return setting("CUDA_EMULATOR_MEMORY", 8L << 30); }

CUcontext current();
// A command for the default stream runs at once, after those of the streams that follow it.
CUresult enqueue(CUcontext context, CUstream stream, std::function<CUresult()> command);
void run_next(CUcontext context, CUstream stream);

// A module's variables are device memory too, though the host could read them.
void add_variable(CUcontext context, void *address, size_t bytes);
void remove_variable(void *address);
// Lets a kernel use the allocation at `address`, if there is one, until `close_memory`.
bool open_memory(CUcontext context, void *address);
void close_memory();
bool is_allocated(const void *address);

// What the running kernel has done: the bytes of its accesses to device memory, and its blocks' barriers.
extern struct Traffic {
    size_t bytes, barriers;
} traffic;
void log_traffic(const char *kernel, size_t blocks);

CUresult run_grid(CUcontext context, const Symbol &kernel, const unsigned (&grid)[3], const unsigned (&block)[3],
                  size_t shared, void **arguments);

}  // namespace emulator
