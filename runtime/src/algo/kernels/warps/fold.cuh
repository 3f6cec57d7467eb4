// The total of the `count` elements from `start` on, of which there is at least one, in every lane.
template <uint ROWS_AT_ONCE, class Load> FUNCTION T fold_warp(CONTEXT, Load load, u64 start, u64 count) {
    const uint STEP = 32 * RUN * ROWS_AT_ONCE;
    T total = ZERO(T);
    u64 done = 0;
    // Where order matters, the other lanes hold only the starts of rows, which do not join up.
    bool counts = COMMUTES || LANE == 31;
    for (; done + STEP <= count; done += STEP) {
        T items[RUN * ROWS_AT_ONCE];
        EACH(k, RUN * ROWS_AT_ONCE) items[k] = load(ITEM(start + done + LANE * RUN, k, 32));
        T own = items[0];
        EACH(row, ROWS_AT_ONCE) {
            T run = items[row * RUN];
            EACH(k, RUN - 1) run = COMBINE(PASS, run, items[row * RUN + k + 1]);
            if (!COMMUTES) run = scan_warp(PASS, run, true);
            own = row && counts ? COMBINE(PASS, own, run) : run;
        }
        total = done && counts ? COMBINE(PASS, total, own) : own;
    }
    total = of_lane(COMMUTES ? scan_warp(PASS, total, done) : total, 31);
    IN_TURN for (; done < count; done += 32) {
        uint lanes = min(count - done, (u64)32);
        T own = LANE < lanes ? load(start + done + LANE) : ZERO(T);
        own = of_lane(scan_warp(PASS, own, LANE < lanes), lanes - 1);
        total = done ? COMBINE(PASS, total, own) : own;
    }
    return total;
}

// Each warp takes a stretch of whole rows, and the first work-item stores the total of them all.
template <uint ROWS_AT_ONCE, class Load> FUNCTION void fold_group(CONTEXT, Load load, u64 start, u64 count, T *to) {
    SHARED T sums[WARPS];
    u64 rows = (count + GROUP * RUN - 1) / (GROUP * RUN), share = rows * 32 * RUN, skipped = WARP * share;
    if (skipped < count) {
        T total = fold_warp<ROWS_AT_ONCE>(PASS, load, start + skipped, min(share, count - skipped));
        if (!LANE) sums[WARP] = total;
    }
    __syncthreads();
    if (threadIdx.x) return;
    T total = sums[0];
    IN_TURN for (uint warp = 1; warp < WARPS && warp * share < count; warp++) total = COMBINE(PASS, total, sums[warp]);
    PLACE(T, *to) = total;
}

KERNEL(fold) {
    ENTER
    u64 start = PART_START(get_group_id(0)), count = PART_END(get_group_id(0)) - start;
    fold_group<ROWS>(PASS, [&](u64 i) { return LOAD(PASS, i); }, start, count, TOTALS + blockIdx.x);
    LEAVE
}

// One group leaves the total of all parts in place of the first one's.
KERNEL(finish) {
    ENTER
    fold_group<1>(PASS, [&](u64 part) -> T { return PLACE(T, TOTALS[part]); }, 0, PARTS, TOTALS);
    LEAVE
}
