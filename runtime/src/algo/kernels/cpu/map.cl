// A compiler checks a stencil's indices once for all whole vectors, and then for each element that
// is left. Interleaving would leave more of a short row.
#ifdef WIDTH_OF_ROW
#define AT(i) row, i
#define INTERLEAVE _Pragma("clang loop interleave_count(1)")
#else
#define AT(i) i
#define INTERLEAVE _Pragma("clang loop interleave_count(4)")
#endif

FUNCTION void walk(CONTEXT, u64 row, u64 i, u64 end) {
    // To keep the details of a fault would slow the loop, so its element is computed again.
    Fault *kept = fault;
    INTERLEAVE for (; i < end; i++) {
        Fault bare = {0};
        fault = &bare;
        T value = LOAD(PASS, AT(i));
        if (__builtin_expect(bare.cause, 0)) break;
        fault = kept;
        STORE(PASS, AT(i), value);
        // This lets the compiler drop the ops' own tests for an earlier fault.
        if (__builtin_expect(fault->cause, 0)) return;
    }
#if LOAD_MAY_FAULT
    fault = kept;
    if (i < end) LOAD(PASS, AT(i));
#endif
}

#if defined(TARGET) && defined(__x86_64__) && defined(__clang__) && !LOAD_MAY_FAULT
#define STREAMS
#define PER_LINE (64 / sizeof(T))

// Whole lines go past the caches, which saves reading them first. Returns where they end.
FUNCTION u64 stream(CONTEXT, u64 i, u64 end) {
    u64 skew = -(u64)(TARGET + i) % 64;
    if (skew % sizeof(T)) return i;
    walk(PASS, 0, i, min(i + skew / sizeof(T), end));
    for (i += skew / sizeof(T); i + PER_LINE <= end; i += PER_LINE) {
        union {
            T each[PER_LINE];
            uint8 halves[2];
        } line;
#pragma unroll
        for (uint k = 0; k < PER_LINE; k++) line.each[k] = LOAD(PASS, i + k);
        for (uint k = 0; k < 2; k++) __builtin_nontemporal_store(line.halves[k], (GLOBAL uint8 *)(TARGET + i) + k);
    }
    // Nothing else is sure to order such stores before the kernel's end.
    __builtin_ia32_sfence();
    return i;
}
#endif

KERNEL(map) {
    ENTER
    u64 start = PART_START(get_group_id(0)), end = PART_END(get_group_id(0));
#ifdef WIDTH_OF_ROW
    for (u64 row = start / WIDTH_OF_ROW, first; (first = row * WIDTH_OF_ROW) < end && !fault->cause; row++)
        walk(PASS, row, max(start, first) - first, min(end - first, (u64)WIDTH_OF_ROW));
#else
#ifdef STREAMS
    start = stream(PASS, start, end);
#endif
    walk(PASS, 0, start, end);
#endif
    LEAVE
}
