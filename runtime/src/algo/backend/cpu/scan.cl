// Independent totals hide the latency of an op, and fill vector registers. Lanes that take
// neighbouring elements vectorise best, but only lanes that take consecutive runs keep the order.
#if COMMUTES
#define LANES (sizeof(T) <= 8 ? 32 : 1)
#define INDEX(lane, round) (start + (round) * LANES + (lane))
#else
#define LANES (sizeof(T) <= 16 ? 4 : 1)
#define INDEX(lane, round) (start + (lane) * rounds + (round))
#endif

FUNCTION T fold_part(CONTEXT, u64 part) {
    u64 start = PART_START(part), end = PART_END(part), rounds = (end - start) / LANES, i = start + 1;
    T total = LOAD(PASS, start);
    if (LANES > 1 && rounds) {
        T lanes[LANES];
        for (uint lane = 0; lane < LANES; lane++) lanes[lane] = LOAD(PASS, INDEX(lane, 0));
        for (u64 round = 1; round < rounds; round++)
            for (uint lane = 0; lane < LANES; lane++)
                lanes[lane] = COMBINE(PASS, lanes[lane], LOAD(PASS, INDEX(lane, round)));
        total = lanes[0];
        for (uint lane = 1; lane < LANES; lane++) total = COMBINE(PASS, total, lanes[lane]);
        i = start + rounds * LANES;
    }
    for (; i < end; i++) total = COMBINE(PASS, total, LOAD(PASS, i));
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
    for (u64 i = start; i < end; i++) {
        T after = COMBINE(PASS, before, LOAD(PASS, i));
        EMIT(PASS, i, before, after);
        before = after;
    }
    if (end == LEN) *LAST = before;
    return before;
}

// The first part needs no other's total, so it is finished while those are found.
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
