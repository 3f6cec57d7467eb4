#define COUNT_OF(digit) COUNTS[(digit) * get_num_groups(0) + get_group_id(0)]

KERNEL(count) {
    ENTER
    // With one table, a run of equal digits would wait for each increment in turn.
    u64 counts[4][DIGITS] = {0};
    u64 i = PART_START(get_group_id(0)), end = PART_END(get_group_id(0));
    for (; i + 4 <= end; i += 4)
        for (uint table = 0; table < 4; table++) counts[table][DIGIT(PASS, LOAD(PASS, i + table))]++;
    for (; i < end; i++) counts[0][DIGIT(PASS, LOAD(PASS, i))]++;
    for (uint digit = 0; digit < DIGITS; digit++)
        COUNT_OF(digit) = counts[0][digit] + counts[1][digit] + counts[2][digit] + counts[3][digit];
}

// Elements wait until they fill some cache lines, since so many streams would evict each other.
#define BATCH (sizeof(T) <= 32 ? 256 / sizeof(T) : 1)

KERNEL(distribute) {
    ENTER
    u64 next[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++) next[digit] = COUNT_OF(digit);
    u64 start = PART_START(get_group_id(0)), end = PART_END(get_group_id(0));
    if (BATCH == 1) {
        for (u64 i = start; i < end; i++) STORE(PASS, next[DIGIT(PASS, LOAD(PASS, i))]++, LOAD(PASS, i));
        return;
    }

    T waiting[BATCH > 1 ? DIGITS : 1][BATCH];
    uint filled[DIGITS] = {0};
    for (u64 i = start; i < end; i++) {
        T element = LOAD(PASS, i);
        uint digit = DIGIT(PASS, element), count = filled[digit];
        waiting[digit][count++] = element;
        if (count == BATCH) {
            for (uint k = 0; k < BATCH; k++) STORE(PASS, next[digit] + k, waiting[digit][k]);
            next[digit] += BATCH;
            count = 0;
        }
        filled[digit] = count;
    }
    for (uint digit = 0; digit < DIGITS; digit++)
        for (uint k = 0; k < filled[digit]; k++) STORE(PASS, next[digit] + k, waiting[digit][k]);
}
