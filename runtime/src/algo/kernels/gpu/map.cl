// Loads that all start before the first store keep the memory busy.
#define BATCH (ITEMS < 4 ? 1 : 4)

KERNEL(map) {
    ENTER
    u64 i = PART_START(get_group_id(0)) + get_local_id(0), end = PART_END(get_group_id(0));
    for (; BATCH > 1 && i + (BATCH - 1) * GROUP < end; i += BATCH * GROUP) {
        T batch[BATCH];
        for (uint k = 0; k < BATCH; k++) batch[k] = LOAD(PASS, i + k * GROUP);
        for (uint k = 0; k < BATCH; k++) STORE(PASS, i + k * GROUP, batch[k]);
    }
    for (; i < end; i += GROUP) STORE(PASS, i, LOAD(PASS, i));
    LEAVE
}
