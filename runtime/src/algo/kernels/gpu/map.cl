// Loads that all start before the first store keep the memory busy.
#define BATCH (ITEMS < 4 ? 1 : 4)

KERNEL(map) {
    ENTER
    u64 i = PART_START(get_group_id(0)) + get_local_id(0), end = PART_END(get_group_id(0));
#ifdef WIDTH_OF_ROW
    u64 row = i / WIDTH_OF_ROW, column = i % WIDTH_OF_ROW, down = GROUP / WIDTH_OF_ROW, right = GROUP % WIDTH_OF_ROW;
    for (; i < end; i += GROUP) {
        STORE(PASS, row, column, LOAD(PASS, row, column));
        bool wraps = column + right >= WIDTH_OF_ROW;
        row += down + wraps;
        column += right - (wraps ? WIDTH_OF_ROW : 0);
    }
#else
    for (; BATCH > 1 && i + (BATCH - 1) * GROUP < end; i += BATCH * GROUP) {
        T batch[BATCH];
        for (uint k = 0; k < BATCH; k++) batch[k] = LOAD(PASS, i + k * GROUP);
        for (uint k = 0; k < BATCH; k++) STORE(PASS, i + k * GROUP, batch[k]);
    }
    for (; i < end; i += GROUP) STORE(PASS, i, LOAD(PASS, i));
#endif
    LEAVE
}
