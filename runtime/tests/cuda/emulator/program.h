// What a compiled program and the driver know of each other. It includes no system header, since a
// program may declare their names itself.
#pragma once

namespace emulator {

using Word = unsigned long long;

// A kernel, or a variable if it has no `run`.
struct Symbol {
    const char *name;
    void (*run)(void *function, void **arguments);
    void *address;
    // Of the variable, or of each parameter and then 0.
    const unsigned long *sizes;
    // As ptxas reports them.
    int most_threads, shared_bytes, registers;
};

// What an image starts with. A shared library follows.
struct Header {
    char magic[8];
    Word bytes;
    int architecture, is_ptx;
};
constexpr Header HEADER = {"emulate", 0, 0, 0};

#pragma GCC visibility push(default)
extern char *const dynamic_shared;

// Waits for all threads of the block that are alive, and counts those that gave a true `vote`.
int meet_block(bool vote);
// Waits for the lanes of `mask` that are alive, and returns those. `all` gets the value of each.
unsigned meet_warp(unsigned mask, Word own, Word *all);
// Lets the block's other threads run.
void pause();
// Ends the kernel, with a `CUresult` that poisons the context.
[[noreturn]] void crash(int code);
#pragma GCC visibility pop

}  // namespace emulator
