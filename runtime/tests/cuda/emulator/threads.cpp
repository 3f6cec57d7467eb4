// Runs a grid, one block at a time. Each thread is a fibre, which runs until it waits or ends.

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

#include <cstring>
#include <numeric>
#include <random>

#include "driver.h"
#include "fibre.h"

using namespace emulator;

// Programs see these as constants of CUDA's types.
struct Index {
    unsigned x, y, z;
} threadIdx, blockIdx, blockDim, gridDim;

namespace {

// A thread on a card has 512 KiB, and the host's compiler makes more copies.
constexpr size_t STACK = 8 << 20, GUARD = 64 << 10;

enum State { READY, AT_BARRIER, IN_WARP_CALL, ENDED };

struct Thread {
    Fibre fibre;
    State state;
    Index index;
    // During a warp call: its arguments, and then the lanes that took part.
    unsigned mask;
    Word own, *all;
};

Thread threads[MOST_THREADS], *running;
int count, alive, at_barrier, votes, last_votes;
Fibre scheduler;
// From one thread to the next.
int step;
const Symbol *kernel;
void **arguments;

CUcontext context;
sigjmp_buf escape;
thread_local bool is_in_kernel;
const int SIGNALS[] = {SIGSEGV, SIGILL, SIGTRAP, SIGFPE};
struct sigaction others[std::size(SIGNALS)];
alignas(1024) char shared_memory[SHARED_ON_REQUEST];

void open_barrier_if_full() {
    if (!at_barrier || at_barrier < alive) return;
    for (int at = 0; at < count; at++)
        if (threads[at].state == AT_BARRIER) threads[at].state = READY;
    last_votes = votes;
    traffic.barriers++;
    at_barrier = votes = 0;
}

void end_warp_call_if_full(int first, unsigned mask) {
    unsigned lanes = 0;
    Word all[32] = {};
    for (int lane = 0; lane < 32 && first + lane < count; lane++) {
        Thread &thread = threads[first + lane];
        if (!(mask >> lane & 1) || thread.state == ENDED) continue;
        if (thread.state != IN_WARP_CALL || thread.mask != mask) return;
        lanes |= 1U << lane;
        all[lane] = thread.own;
    }
    for (int lane = 0; lane < 32; lane++) {
        if (!(lanes >> lane & 1)) continue;
        Thread &thread = threads[first + lane];
        memcpy(thread.all, all, sizeof all);
        thread.mask = lanes;
        thread.state = READY;
    }
}

// Lets the next thread run that can, or the scheduler once all have ended.
void suspend(State state) {
    Thread *own = running;
    own->state = state;
    if (!alive) return transfer(own->fibre, scheduler);
    for (int tried = 0; tried < count; tried++) {
        running += step;
        if (running < threads || running >= threads + count) running -= step * count;
        if (running->state == IN_WARP_CALL) end_warp_call_if_full((running - threads) / 32 * 32, running->mask);
        if (running->state != READY) continue;
        threadIdx = running->index;
        return transfer(own->fibre, running->fibre);
    }
    crash(CUDA_ERROR_LAUNCH_FAILED);
}

void run_thread() {
    for (;;) {
        kernel->run(kernel->address, arguments);
        alive--;
        open_barrier_if_full();
        suspend(ENDED);
    }
}

void make_fibres() {
    static auto stacks = (char *)mmap(nullptr, MOST_THREADS * STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    for (static int usable; usable < count; usable++) mprotect(stacks + usable * STACK + GUARD, STACK - GUARD, PROT_READ | PROT_WRITE);
    // Stacks that all ended alike would share a few lines of the cache.
    for (int at = 0; at < count; at++) prepare(threads[at].fibre, stacks + at * STACK, STACK - at % 128 * 448, run_thread);
}

// Blocks take their threads in either order, so that a missing barrier shows.
void run_block(bool is_backwards) {
    for (int at = 0; at < count; at++) threads[at].state = READY;
    alive = count, at_barrier = votes = 0, step = is_backwards ? -1 : 1;
    running = &threads[is_backwards ? count - 1 : 0];
    threadIdx = running->index;
    transfer(scheduler, running->fibre);
}

// A card may start blocks in any order. Each launch draws one: forwards, backwards or scattered.
void run_blocks(size_t shared) {
    static std::mt19937_64 random;
    Word blocks = Word(gridDim.x) * gridDim.y * gridDim.z, block = 0, stride = 1;
    switch (setting("CUDA_EMULATOR_BLOCK_ORDER", random() % 3)) {
    case 1: block = stride = blocks - 1; break;
    case 2:
        block = random() % blocks;
        do stride = random() % blocks;
        while (std::gcd(stride, blocks) != 1);
    }
    for (Word done = 0; done < blocks; done++, block = (block + stride) % blocks) {
        blockIdx = {unsigned(block % gridDim.x), unsigned(block / gridDim.x % gridDim.y), unsigned(block / gridDim.x / gridDim.y)};
        memset(shared_memory, 0xa5, shared);
        run_block(blockIdx.x % 2);
    }
}

void restore_handlers() {
    for (size_t at = 0; at < std::size(SIGNALS); at++) sigaction(SIGNALS[at], &others[at], nullptr);
}

// Programs are compiled to trap on an access that is not aligned.
void on_signal(int signal, siginfo_t *info, void *) {
    if (!is_in_kernel) return restore_handlers();
    if (signal == SIGFPE) crash(CUDA_ERROR_LAUNCH_FAILED);
    if (signal != SIGSEGV) crash(CUDA_ERROR_MISALIGNED_ADDRESS);
    if (!open_memory(context, info->si_addr)) crash(CUDA_ERROR_ILLEGAL_ADDRESS);
}

}  // namespace

char *const emulator::dynamic_shared = shared_memory;

int emulator::meet_block(bool vote) {
    votes += vote;
    at_barrier++;
    running->state = AT_BARRIER;
    open_barrier_if_full();
    suspend(running->state);
    return last_votes;
}

unsigned emulator::meet_warp(unsigned mask, Word own, Word *all) {
    if (!(mask >> (running - threads) % 32 & 1)) crash(CUDA_ERROR_ILLEGAL_INSTRUCTION);
    running->mask = mask, running->own = own, running->all = all;
    suspend(IN_WARP_CALL);
    return running->mask;
}

void emulator::pause() { suspend(READY); }

void emulator::crash(int code) { siglongjmp(escape, code); }

CUresult emulator::run_grid(CUcontext in, const Symbol &symbol, const unsigned (&grid)[3], const unsigned (&block)[3],
                            size_t shared, void **places) {
    context = in, kernel = &symbol, arguments = places;
    gridDim = {grid[0], grid[1], grid[2]}, blockDim = {block[0], block[1], block[2]};
    count = block[0] * block[1] * block[2];
    make_fibres();
    for (unsigned at = 0; at < unsigned(count); at++)
        threads[at].index = {at % block[0], at / block[0] % block[1], at / block[0] / block[1]};

    struct sigaction ours = {};
    ours.sa_sigaction = on_signal;
    ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (size_t at = 0; at < std::size(SIGNALS); at++) sigaction(SIGNALS[at], &ours, &others[at]);
    is_in_kernel = true;
    int code = sigsetjmp(escape, true);
    if (!code) run_blocks(shared);
    is_in_kernel = false;
    restore_handlers();
    close_memory();
    log_traffic(symbol.name, size_t(grid[0]) * grid[1] * grid[2]);
    return CUresult(code);
}
