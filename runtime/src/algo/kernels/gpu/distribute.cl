#define COUNT_OF(digit) COUNTS[(digit) * get_num_groups(0) + get_group_id(0)]
#define EACH_DIGIT for (uint digit = get_local_id(0); digit < DIGITS; digit += GROUP)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

// Local atomics have 32 bits, so long parts are counted in stretches.
#define STRETCH (1UL << 30)

KERNEL(count) {
    ENTER
    SHARED uint counts[DIGITS];
    u64 end = PART_END(get_group_id(0));
    EACH_DIGIT COUNT_OF(digit) = 0;
    for (u64 at = PART_START(get_group_id(0)); at < end; at += STRETCH) {
        EACH_DIGIT counts[digit] = 0;
        SYNC;
        for (u64 i = at + get_local_id(0); i < min(end, at + STRETCH); i += GROUP)
            atomic_inc(&counts[DIGIT(PASS, LOAD(PASS, i))]);
        SYNC;
        EACH_DIGIT COUNT_OF(digit) += counts[digit];
    }
}

// A tile is sorted as entries, which hold a digit above an index, so that its stores coalesce.
#define RUN 7
#define TILE (GROUP * RUN)
#define DIGIT_OF(entry) ((entry) >> 16)

// Sorts the entries by four bits. Each work-item counts a run of them in a column of its own, so
// the running total of all counts, row by row, gives each entry its place.
FUNCTION void sort_tile(local uint *entries, local ushort *counts, local ushort *sums, uint shift) {
    uint id = get_local_id(0), own[RUN], ranks[RUN], sum = 0;
    SYNC;
    for (uint row = 0; row < 16; row++) counts[row * GROUP + id] = 0;
    for (uint k = 0; k < RUN; k++) {
        own[k] = entries[id * RUN + k];
        ranks[k] = counts[(own[k] >> shift & 15) * GROUP + id]++;
    }
    SYNC;
    for (uint k = 0; k < 16; k++) sum += counts[id * 16 + k];
    uint total = sums[id] = sum;
    for (uint distance = 1; distance < GROUP; distance *= 2) {
        SYNC;
        if (id >= distance) total += sums[id - distance];
        SYNC;
        sums[id] = total;
    }
    for (uint k = 0, before = total - sum; k < 16; k++) {
        uint count = counts[id * 16 + k];
        counts[id * 16 + k] = before;
        before += count;
    }
    SYNC;
    for (uint k = 0; k < RUN; k++) entries[counts[(own[k] >> shift & 15) * GROUP + id] + ranks[k]] = own[k];
}

KERNEL(distribute) {
    ENTER
    SHARED uint entries[TILE];
    SHARED ushort counts[16 * GROUP], sums[GROUP], firsts[DIGITS];
    SHARED u64 next[DIGITS];
    uint id = get_local_id(0);
    EACH_DIGIT next[digit] = COUNT_OF(digit);

    u64 end = PART_END(get_group_id(0));
    for (u64 at = PART_START(get_group_id(0)); at < end; at += TILE) {
        uint count = min(end - at, (u64)TILE);
        // Entries past the end have the last digit, and so stay last.
        for (uint k = id; k < TILE; k += GROUP)
            entries[k] = (k < count ? DIGIT(PASS, LOAD(PASS, at + k)) : DIGITS - 1) << 16 | k;
        sort_tile(entries, counts, sums, 16);
        sort_tile(entries, counts, sums, 20);
        SYNC;
        for (uint k = id; k < count; k += GROUP)
            if (!k || DIGIT_OF(entries[k - 1]) != DIGIT_OF(entries[k])) firsts[DIGIT_OF(entries[k])] = k;
        SYNC;
        for (uint k = id; k < count; k += GROUP) {
            uint digit = DIGIT_OF(entries[k]);
            STORE(PASS, next[digit] + k - firsts[digit], LOAD(PASS, at + (entries[k] & 0xffff)));
        }
        SYNC;
        for (uint k = id; k < count; k += GROUP) {
            uint digit = DIGIT_OF(entries[k]);
            if (k + 1 == count || DIGIT_OF(entries[k + 1]) != digit) next[digit] += k + 1 - firsts[digit];
        }
        SYNC;
    }
}
