FUNCTION T fold_part(CONTEXT, u64 part) {
    u64 start = PART_START(part), end = PART_END(part);
    T total = LOAD(PASS, start);
#if COMMUTES
    // Asking for vectors also lets the compiler regroup a sum of floats.
#pragma clang loop vectorize(enable) interleave_count(4)
#else
#pragma clang loop interleave_count(4)
#endif
    for (u64 i = start + 1; i < end; i++) total = COMBINE(PASS, total, LOAD(PASS, i));
    return total;
}

#ifndef EMIT

KERNEL(fold) {
    ENTER
    TOTALS[get_group_id(0)] = fold_part(PASS, get_group_id(0));
    LEAVE
}

#else

FUNCTION T scan_range(CONTEXT, u64 start, u64 end, T before) {
#pragma unroll 4
    for (u64 i = start; i < end; i++) {
        T after = COMBINE(PASS, before, LOAD(PASS, i));
        EMIT(PASS, i, before, after);
        before = after;
    }
    if (end == LEN) *LAST = before;
    return before;
}

// The first part needs no other's total, so it is finished while those are found. It is half as
// long as the others, since a scan is slower than a fold.
KERNEL(scan_or_fold) {
    ENTER
    u64 part = get_group_id(0);
    if (part) {
        TOTALS[part] = fold_part(PASS, part);
    } else {
#ifdef FIRST
        TOTALS[0] = scan_range(PASS, 0, PART_END(0), FIRST);
#else
        T first = LOAD(PASS, 0);
        EMIT(PASS, 0, first, first);
        TOTALS[0] = scan_range(PASS, 1, PART_END(0), first);
#endif
    }
    LEAVE
}

KERNEL(scan_rest) {
    ENTER
    u64 part = get_group_id(0) + 1;
    T before = TOTALS[0];
    for (u64 earlier = 1; earlier < part; earlier++) before = COMBINE(PASS, before, TOTALS[earlier]);
    scan_range(PASS, PART_START(part), PART_END(part), before);
    LEAVE
}

#endif
