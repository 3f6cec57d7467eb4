// Switching between stacks. `swapcontext` makes a system call, so x86-64 has a faster way.
#pragma once

#include <ucontext.h>

#include <cstddef>

#ifdef __x86_64__

using Fibre = void *;

// Keeps the registers that a call must preserve on the old stack, and takes them from the new one.
[[gnu::naked, gnu::noipa]] static void transfer(Fibre &, Fibre &) {
    asm("push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov (%rsi), %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret");
}

// `body` must never return. Above its address is the place of its own return address.
static void prepare(Fibre &fibre, char *stack, size_t bytes, void (*body)()) {
    auto top = (void **)(stack + bytes);
    top[-2] = (void *)body;
    fibre = top - 8;
}

#else

using Fibre = ucontext_t;

static void transfer(Fibre &from, Fibre &to) { swapcontext(&from, &to); }

static void prepare(Fibre &fibre, char *stack, size_t bytes, void (*body)()) {
    getcontext(&fibre);
    fibre.uc_stack = {stack, 0, bytes};
    makecontext(&fibre, body, 0);
}

#endif
