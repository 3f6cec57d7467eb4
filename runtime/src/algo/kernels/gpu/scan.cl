// No op has an identity, so each step knows how many of its values count.

#define TILE (GROUP * ITEMS)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

// Leaves in `sums` the running totals of the values of the first `count` work-items.
FUNCTION void scan_group(CONTEXT, local T *sums, T own, uint count) {
    uint id = get_local_id(0);
    SYNC;
    sums[id] = own;
#ifdef HAS_SUB_GROUPS
    SYNC;
    // OpenCL does not say which work-items share a sub-group, so each takes a place by its lane.
    uint lanes = get_max_sub_group_size(), lane = get_sub_group_local_id(), first = get_sub_group_id() * lanes, at = first + lane;
    own = sums[at];
    for (uint distance = 1; distance < lanes; distance *= 2) {
        if (lane >= distance && at < count) own = COMBINE(PASS, sums[at - distance], own);
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        sums[at] = own;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    }
    SYNC;
    if (first && at < count) {
        T before = sums[lanes - 1];
        for (uint last = 2 * lanes - 1; last < first; last += lanes) before = COMBINE(PASS, before, sums[last]);
        own = COMBINE(PASS, before, own);
    }
    SYNC;
    sums[at] = own;
#else
    for (uint distance = 1; distance < GROUP; distance *= 2) {
        SYNC;
        if (id >= distance && id < count) own = COMBINE(PASS, sums[id - distance], own);
        SYNC;
        sums[id] = own;
    }
#endif
    SYNC;
}

// Reads `count` elements side by side. Each work-item turns a run of them into running totals,
// and `sums` gets the running totals of the runs, whose number is returned.
FUNCTION uint scan_runs(CONTEXT, local T *tile, local T *sums, u64 start, uint count) {
    uint id = get_local_id(0), runs = (count + ITEMS - 1) / ITEMS;
    SYNC;
    for (uint k = 0; k < ITEMS; k++)
        if (k * GROUP + id < count) tile[k * GROUP + id] = LOAD(PASS, start + k * GROUP + id);
    SYNC;
    T own = id < runs ? tile[id * ITEMS] : ZERO(T);
    for (uint k = 1; k < ITEMS; k++)
        if (id * ITEMS + k < count) tile[id * ITEMS + k] = own = COMBINE(PASS, own, tile[id * ITEMS + k]);
    scan_group(PASS, sums, own, runs);
    return runs;
}

KERNEL(fold) {
    ENTER
    SHARED T sums[GROUP];
    u64 start = PART_START(get_group_id(0)), end = PART_END(get_group_id(0));
    T total = ZERO(T);
#if COMMUTES
    uint count = min(end - start, (u64)GROUP);
    u64 i = start + get_local_id(0);
    if (i < end) total = LOAD(PASS, i);
#if ROUNDS
    for (i += GROUP; i < end; i += TILE) {
        T own = LOAD(PASS, i);
        for (uint k = GROUP; k < TILE; k += GROUP)
            if (i + k < end) own = COMBINE(PASS, own, LOAD(PASS, i + k));
        total = COMBINE(PASS, total, own);
    }
#else
#pragma unroll 4
    for (i += GROUP; i < end; i += GROUP) total = COMBINE(PASS, total, LOAD(PASS, i));
#endif
    scan_group(PASS, sums, total, count);
    total = sums[count - 1];
#else
    SHARED T tile[TILE];
    for (u64 at = start; at < end; at += TILE) {
        uint runs = scan_runs(PASS, tile, sums, at, min(end - at, (u64)TILE));
        total = at == start ? sums[runs - 1] : COMBINE(PASS, total, sums[runs - 1]);
    }
#endif
    if (get_local_id(0) == 0) PLACE(T, TOTALS[get_group_id(0)]) = total;
    LEAVE
}

#ifdef EMIT

KERNEL(scan) {
    ENTER
    SHARED T tile[TILE], sums[GROUP];
    uint id = get_local_id(0), part = get_group_id(0);

    // The total of the earlier parts.
    uint share = (part + GROUP - 1) / GROUP, sharers = share ? (part + share - 1) / share : 0;
    T carry = id < sharers ? PLACE(T, TOTALS[id * share]) : ZERO(T);
    for (uint k = id * share + 1; k < min(part, (id + 1) * share); k++) carry = COMBINE(PASS, carry, PLACE(T, TOTALS[k]));
    scan_group(PASS, sums, carry, sharers);
#ifdef FIRST
    bool carries = true;
    carry = part ? COMBINE(PASS, FIRST, sums[sharers - 1]) : FIRST;
#else
    bool carries = part > 0;
    if (carries) carry = sums[sharers - 1];
#endif

    T earlier = carry, own = carry;
    bool has_earlier = carries;
    u64 end = PART_END(part);
    for (u64 at = PART_START(part); at < end; at += TILE) {
        uint count = min(end - at, (u64)TILE), runs = scan_runs(PASS, tile, sums, at, count);
        if (id < runs && (id || carries)) {
            T before = !id ? carry : carries ? COMBINE(PASS, carry, sums[id - 1]) : sums[id - 1];
            for (uint k = 0; k < ITEMS; k++)
                if (id * ITEMS + k < count) tile[id * ITEMS + k] = COMBINE(PASS, before, tile[id * ITEMS + k]);
        }
        SYNC;
        for (uint k = id; k < count; k += GROUP) EMIT(PASS, at + k, k ? tile[k - 1] : carry, tile[k]);
#if ROUNDS
        // The part's own total is kept apart, so that it does not round at the size of the whole.
        own = at == PART_START(part) ? sums[runs - 1] : COMBINE(PASS, own, sums[runs - 1]);
        carry = has_earlier ? COMBINE(PASS, earlier, own) : own;
#else
        carry = tile[count - 1];
#endif
        carries = true;
    }
    if (end == LEN && id == 0) PLACE(T, *LAST) = carry;
    LEAVE
}

#endif
