#define COUNT_OF(digit) COUNTS[(digit) * get_num_groups(0) + get_group_id(0)]

KERNEL(count) {
    ENTER
    // With one table, a run of equal digits would wait for each increment in turn.
    u64 counts[4][DIGITS] = {0};
    u64 i = PART_START(get_group_id(0)), end = PART_END(get_group_id(0));
    for (; i + 8 <= end; i += 8) {
        uint digits[8];
#pragma unroll
        for (uint k = 0; k < 8; k++) digits[k] = DIGIT(PASS, LOAD(PASS, i + k));
#pragma unroll
        for (uint k = 0; k < 8; k++) counts[k % 4][digits[k]]++;
    }
    for (; i < end; i++) counts[0][DIGIT(PASS, LOAD(PASS, i))]++;
    for (uint digit = 0; digit < DIGITS; digit++)
        COUNT_OF(digit) = counts[0][digit] + counts[1][digit] + counts[2][digit] + counts[3][digit];
}

// Elements wait until they fill some cache lines, since so many streams would evict each other.
// Meanwhile those lines are fetched, which takes a third off a sort of `u32`s.
#define LINE (sizeof(T) <= 8 ? 64 : sizeof(T) <= 32 ? 16 : 1)

// Stores the elements that wait for the places of one line up to `end`.
FUNCTION void flush(CONTEXT, T *waiting, u64 first, u64 end) {
    u64 line = (end - 1) / LINE * LINE;
    if (first <= line && end - line == LINE) {
#pragma clang loop interleave_count(4)
        for (uint k = 0; k < LINE; k++) STORE(PASS, line + k, waiting[k]);
        for (uint k = 0; k < LINE; k += 1 + 63 / sizeof(T)) PREPARE(PASS, min(end + k, (u64)LEN - 1));
    } else {
        for (u64 at = max(first, line); at < end; at++) STORE(PASS, at, waiting[at - line]);
    }
}

FUNCTION void place(CONTEXT, T (*waiting)[LINE], u64 *firsts, uint digit, u64 at, T element) {
    if (LINE == 1) {
        STORE(PASS, at, element);
        return;
    }
    waiting[digit][at % LINE] = element;
    if (__builtin_expect(at % LINE == LINE - 1, 0)) flush(PASS, waiting[digit], firsts[digit], at + 1);
}

KERNEL(distribute) {
    ENTER
    T waiting[LINE > 1 ? DIGITS : 1][LINE];
    u64 firsts[DIGITS], next[DIGITS], i = PART_START(get_group_id(0)), end = PART_END(get_group_id(0));
    // The parts are few, so each sums up the counts for itself.
    for (u64 digit = 0, before = 0; digit < DIGITS; digit++) {
#pragma nounroll
        for (u64 part = 0; part < get_num_groups(0); before += COUNTS[digit * get_num_groups(0) + part++])
            if (part == get_group_id(0)) firsts[digit] = next[digit] = before;
    }
#pragma unroll 4
    for (; i < end; i++) {
        T element = LOAD(PASS, i);
        uint digit = DIGIT(PASS, element);
        place(PASS, waiting, firsts, digit, next[digit]++, element);
    }
    for (uint digit = 0; digit < DIGITS; digit++)
        if (next[digit] % LINE) flush(PASS, waiting[digit], firsts[digit], next[digit]);
}
