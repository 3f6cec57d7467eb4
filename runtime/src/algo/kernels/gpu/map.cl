KERNEL(map) {
    ENTER
    u64 start = PART_START(get_group_id(0)), end = PART_END(get_group_id(0));
#ifdef WIDTH_OF_ROW
    u64 i = start + get_local_id(0);
    u64 row = i / WIDTH_OF_ROW, column = i % WIDTH_OF_ROW, down = GROUP / WIDTH_OF_ROW, right = GROUP % WIDTH_OF_ROW;
    for (; i < end; i += GROUP) {
        STORE(PASS, row, column, LOAD(PASS, row, column));
        bool wraps = column + right >= WIDTH_OF_ROW;
        row += down + wraps;
        column += right - (wraps ? WIDTH_OF_ROW : 0);
    }
#else
    // Loads that all start before the first store keep the memory busy.
    for (; ITEMS > 1 && start + GROUP * ITEMS <= end; start += GROUP * ITEMS) {
        u64 first = start + get_local_id(0) * RUN;
        T items[ITEMS];
#pragma unroll
        for (uint k = 0; k < ITEMS; k++) items[k] = LOAD(PASS, ITEM(first, k, GROUP));
#pragma unroll
        for (uint k = 0; k < ITEMS; k++) STORE(PASS, ITEM(first, k, GROUP), items[k]);
    }
    LONG_LOOP for (u64 i = start + get_local_id(0); i < end; i += GROUP) STORE(PASS, i, LOAD(PASS, i));
#endif
    LEAVE
}
