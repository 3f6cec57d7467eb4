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
#define TILE (GROUP * ITEMS)
#define DIGIT_OF(entry) ((entry) >> 16)

// Work-items add up their counts in teams. OpenCL does not say which share a sub-group.
#ifdef HAS_SUB_GROUPS
#define TEAM get_max_sub_group_size()
#define PLACE_IN_GROUP (get_sub_group_id() * TEAM + get_sub_group_local_id())
#else
#define TEAM 16
#define PLACE_IN_GROUP get_local_id(0)
#endif

// The total of the earlier work-items' `sum`s. The totals of the `teams` must start as zeros.
FUNCTION uint sum_before(local ushort *sums, local uint *teams, uint sum) {
    uint id = PLACE_IN_GROUP, before = 0;
#ifdef HAS_SUB_GROUPS
    before = sub_group_scan_exclusive_add(sum);
    if (id % TEAM == get_sub_group_size() - 1) teams[id / TEAM] = before + sum;
    SYNC;
#else
    sums[id] = sum;
    atomic_add(&teams[id / TEAM], sum);
    SYNC;
    for (uint other = id - id % TEAM; other < id; other++) before += sums[other];
#endif
    for (uint team = 0; team < id / TEAM; team++) before += teams[team];
    return before;
}

// Sorts the entries by four bits. Each work-item counts a run of them in a column of its own, so
// the running total of all counts, row by row, gives each entry its place.
FUNCTION void sort_tile(local uint *entries, local ushort *counts, local ushort *sums, local uint *teams, uint shift) {
    uint id = PLACE_IN_GROUP, own[ITEMS], ranks[ITEMS], sum = 0;
    SYNC;
    teams[id] = 0;
    for (uint row = 0; row < 16; row++) counts[row * GROUP + id] = 0;
    for (uint k = 0; k < ITEMS; k++) {
        own[k] = entries[id * ITEMS + k];
        ranks[k] = counts[(own[k] >> shift & 15) * GROUP + id]++;
    }
    SYNC;
    for (uint k = 0; k < 16; k++) sum += counts[id * 16 + k];
    for (uint k = 0, before = sum_before(sums, teams, sum); k < 16; k++) {
        uint count = counts[id * 16 + k];
        counts[id * 16 + k] = before;
        before += count;
    }
    SYNC;
    for (uint k = 0; k < ITEMS; k++) entries[counts[(own[k] >> shift & 15) * GROUP + id] + ranks[k]] = own[k];
}

KERNEL(distribute) {
    ENTER
    SHARED uint entries[TILE], teams[GROUP];
    SHARED ushort counts[16 * GROUP], sums[GROUP];
    // For each digit: where its next element goes, and how far that is from its place in the tile.
    SHARED u64 next[DIGITS], shifts[DIGITS];
    uint id = get_local_id(0);
    EACH_DIGIT next[digit] = COUNT_OF(digit);

    u64 end = PART_END(get_group_id(0));
    for (u64 at = PART_START(get_group_id(0)); at < end; at += TILE) {
        uint count = min(end - at, (u64)TILE);
        // Entries past the end have the last digit, and so stay last.
        for (uint k = id; k < TILE; k += GROUP)
            entries[k] = (k < count ? DIGIT(PASS, LOAD(PASS, at + k)) : DIGITS - 1) << 16 | k;
        sort_tile(entries, counts, sums, teams, 16);
        sort_tile(entries, counts, sums, teams, 20);
        SYNC;
        for (uint k = id; k < count; k += GROUP) {
            uint digit = DIGIT_OF(entries[k]);
            if (!k || DIGIT_OF(entries[k - 1]) != digit) shifts[digit] = next[digit] - k;
        }
        SYNC;
        for (uint k = id; k < count; k += GROUP) {
            uint digit = DIGIT_OF(entries[k]);
            STORE(PASS, shifts[digit] + k, LOAD(PASS, at + (entries[k] & 0xffff)));
            if (k + 1 == count || DIGIT_OF(entries[k + 1]) != digit) next[digit] = shifts[digit] + k + 1;
        }
        SYNC;
    }
}
