#if ROUNDS

// As in tree.rs. Large values get fewer levels, of which the last then takes all that is left.
#define LEVELS (sizeof(T) <= 512 ? 64 : 1 + 32768 / sizeof(T))
typedef struct {
    u64 leaves;
    uint depth;
    T subtrees[LEVELS], totals[LEVELS];
} Tree;

#define PLANT(tree) Tree tree; tree.leaves = tree.depth = 0

// Returns the total of all leaves.
FUNCTION T push(CONTEXT, Tree *tree, T value) {
    uint depth = tree->depth;
    for (u64 bits = tree->leaves++; depth && (bits % 2 || depth == LEVELS); bits /= 2)
        value = COMBINE(PASS, tree->subtrees[--depth], value);
    tree->depth = depth + 1;
    tree->subtrees[depth] = value;
    return tree->totals[depth] = depth ? COMBINE(PASS, tree->totals[depth - 1], value) : value;
}

// If the order is free, some leaves are summed side by side, in vectors.
#define LANES (!COMMUTES || sizeof(T) > 64 ? 1 : sizeof(T) > 8 ? 4 : sizeof(T) > 4 ? 16 : 32)

FUNCTION T fold_rows(CONTEXT, u64 start, u64 rows) {
    T lanes[LANES];
    for (uint k = 0; k < LANES; k++) lanes[k] = LOAD(PASS, start + k);
    for (u64 row = start + LANES; row < start + rows * LANES; row += LANES)
#pragma unroll
        for (uint k = 0; k < LANES; k++) lanes[k] = COMBINE(PASS, lanes[k], LOAD(PASS, row + k));
#pragma unroll
    for (uint half_way = LANES / 2; half_way; half_way /= 2)
        for (uint k = 0; k < half_way; k++) lanes[k] = COMBINE(PASS, lanes[k], lanes[half_way + k]);
    return lanes[0];
}

FUNCTION T fold_part(CONTEXT, u64 part) {
    PLANT(tree);
    u64 i = PART_START(part), end = PART_END(part);
    for (u64 rows; (rows = min((end - i) / LANES, (u64)LEAF)); i += rows * LANES)
        push(PASS, &tree, fold_rows(PASS, i, rows));
    for (; LANES > 1 && i < end; i++) push(PASS, &tree, LOAD(PASS, i));
    return tree.totals[tree.depth - 1];
}

#else

FUNCTION T fold_part(CONTEXT, u64 part) {
    u64 start = PART_START(part), end = PART_END(part);
    T total = LOAD(PASS, start);
#if COMMUTES
#pragma clang loop vectorize(enable) interleave_count(4)
#else
#pragma clang loop interleave_count(4)
#endif
    for (u64 i = start + 1; i < end; i++) total = COMBINE(PASS, total, LOAD(PASS, i));
    return total;
}

#endif

#ifndef EMIT

KERNEL(fold) {
    ENTER
    PLACE(T, TOTALS[get_group_id(0)]) = fold_part(PASS, get_group_id(0));
    LEAVE
}

#else

FUNCTION T scan_range(CONTEXT, u64 start, u64 end, T before) {
#if ROUNDS
    PLANT(tree);
    T own = before;
    for (u64 leaf = start; leaf < end; leaf += LEAF) {
        T earlier = push(PASS, &tree, own);
        own = LOAD(PASS, leaf);
        T after = COMBINE(PASS, earlier, own);
        EMIT(PASS, leaf, before, after);
#pragma unroll 4
        for (u64 i = leaf + 1, stop = min(end, leaf + LEAF); i < stop; i++) {
            before = after;
            own = COMBINE(PASS, own, LOAD(PASS, i));
            after = COMBINE(PASS, earlier, own);
            EMIT(PASS, i, before, after);
        }
        before = after;
    }
#else
#pragma unroll 4
    for (u64 i = start; i < end; i++) {
        T after = COMBINE(PASS, before, LOAD(PASS, i));
        EMIT(PASS, i, before, after);
        before = after;
    }
#endif
    if (end == LEN) PLACE(T, *LAST) = before;
    return before;
}

// The first part needs no other's total, so it is finished while those are found. It is half as
// long as the others, since a scan is slower than a fold.
KERNEL(scan_or_fold) {
    ENTER
    u64 part = get_group_id(0);
    if (part) {
        PLACE(T, TOTALS[part]) = fold_part(PASS, part);
    } else {
#ifdef FIRST
        PLACE(T, TOTALS[0]) = scan_range(PASS, 0, PART_END(0), FIRST);
#else
        T first = LOAD(PASS, 0);
        EMIT(PASS, 0, first, first);
        PLACE(T, TOTALS[0]) = scan_range(PASS, 1, PART_END(0), first);
#endif
    }
    LEAVE
}

KERNEL(scan_rest) {
    ENTER
    u64 part = get_group_id(0) + 1;
    T before = PLACE(T, TOTALS[0]);
#if ROUNDS
    PLANT(tree);
    for (u64 earlier = 0; earlier < part; earlier++) before = push(PASS, &tree, PLACE(T, TOTALS[earlier]));
#else
    for (u64 earlier = 1; earlier < part; earlier++) before = COMBINE(PASS, before, PLACE(T, TOTALS[earlier]));
#endif
    scan_range(PASS, PART_START(part), PART_END(part), before);
    LEAVE
}

#endif
