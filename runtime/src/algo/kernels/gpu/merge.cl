// A merge sort. Step 0 sorts each tile. After it, an odd step finds where each tile of a pass's
// result starts in its two runs, and the next step merges them. LOAD and STORE take a side: pass 0
// reads side 0, and each pass writes to the side that it does not read.

#define TILE (GROUP * ITEMS)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

// No step runs after one that has failed, so the side that it read stays whole.
#define ENTER_UNLESS_STOPPED \
    ENTER \
    if (step && STOPPED[step - 1]) { \
        if (!get_group_id(0) && !get_local_id(0)) STOPPED[step] = 1; \
        return; \
    }
#define LEAVE_OR_STOP \
    LEAVE \
    if (fault->cause) atomic_inc(&STOPPED[step]);

// Sets `low` to how many of the first `done` merged elements are the left run's.
#define SPLIT(type, low, at, start, middle, end, done) \
    type low = done > end - middle ? done - (end - middle) : 0; \
    for (type high = min(done, middle - start); low < high;) { \
        type guess = (low + high) / 2; \
        if (LESS(PASS, at(middle + done - guess - 1), at(start + guess))) high = guess; \
        else low = guess + 1; \
    }
#define IN_TILE(i) tile[i]
#define IN_SIDE(i) LOAD(PASS, (step + 1) / 2 % 2, i)

// Each work-item merges its own stretch of the two runs that it is given.
FUNCTION void merge_runs(CONTEXT, local T *tile, local uint *reached, uint start, uint middle, uint end) {
    uint id = get_local_id(0), first = id * ITEMS, began = 0;
    T items[ITEMS];
    SYNC;
    if (first < end) {
        uint done = first - start;
        SPLIT(uint, taken, IN_TILE, start, middle, end, done)
        uint left = began = start + taken, right = middle + done - taken;
        T of_left = tile[min(left, end - 1)], of_right = tile[min(right, end - 1)];
#pragma unroll
        for (uint k = 0; k < ITEMS; k++) {
            bool is_right = right < end && (left >= middle || LESS(PASS, of_right, of_left));
            left += !is_right;
            right += is_right;
            T next = tile[min(is_right ? right : left, end - 1)];
            items[k] = is_right ? of_right : of_left;
            if (is_right) of_right = next;
            else of_left = next;
        }
        reached[id] = left;
    }
    SYNC;
    // If the stretches do not join up, some elements would be lost.
    if (first < end && first > start && reached[id - 1] != began) fail(fault, INCONSISTENT);
#pragma unroll
    for (uint k = 0; k < ITEMS; k++)
        if (first + k < end) tile[first + k] = items[k];
}

FUNCTION void load_tile(CONTEXT, local T *tile, b8 side, u64 left, u64 right, uint middle, uint count) {
    T items[ITEMS];
#pragma unroll
    for (uint k = 0, at = get_local_id(0); k < ITEMS; k++, at += GROUP)
        if (at < count) items[k] = LOAD(PASS, side, at < middle ? left + at : right + (at - middle));
#pragma unroll
    for (uint k = 0, at = get_local_id(0); k < ITEMS; k++, at += GROUP)
        if (at < count) tile[at] = items[k];
}

FUNCTION void store_tile(CONTEXT, local T *tile, b8 side, uint count) {
    SYNC;
    for (uint at = get_local_id(0); at < count; at += GROUP) STORE(PASS, side, get_group_id(0) * TILE + at, tile[at]);
}

KERNEL(sort_tiles) {
    ENTER
    SHARED T tile[TILE];
    SHARED uint reached[GROUP];
    u64 start = get_group_id(0) * TILE;
    uint count = min(LEN - start, (u64)TILE), id = get_local_id(0), first = id * ITEMS;
    load_tile(PASS, tile, 0, start, start, count, count);
    SYNC;
    for (uint next = first + 1; next < min(first + ITEMS, count); next++) {
        T element = tile[next];
        uint to = next;
        for (; to > first && LESS(PASS, element, tile[to - 1]); to--) tile[to] = tile[to - 1];
        tile[to] = element;
    }
    for (uint owners = 1; owners * ITEMS < count; owners *= 2) {
        uint run = (id & ~(2 * owners - 1)) * ITEMS, width = owners * ITEMS;
        merge_runs(PASS, tile, reached, run, min(run + width, count), min(run + 2 * width, count));
    }
    store_tile(PASS, tile, 1, count);
    LEAVE_OR_STOP
}

// The pair of runs that a tile of the result is in, and how much of it comes before the tile.
#define FIND_RUNS(index) \
    u64 tiles = 1UL << (step - 1) / 2, start = (index & ~(2 * tiles - 1)) * TILE, done = index * TILE - start; \
    u64 middle = min(start + tiles * TILE, (u64)LEN), end = min(start + 2 * tiles * TILE, (u64)LEN);

KERNEL(split) {
    ENTER_UNLESS_STOPPED
    u64 index = get_group_id(0) * GROUP + get_local_id(0);
    if (index * TILE < LEN) {
        FIND_RUNS(index)
        SPLIT(u64, taken, IN_SIDE, start, middle, end, done)
        SPLITS[index] = taken;
    }
    LEAVE_OR_STOP
}

KERNEL(merge) {
    ENTER_UNLESS_STOPPED
    SHARED T tile[TILE];
    SHARED uint reached[GROUP];
    u64 index = get_group_id(0);
    FIND_RUNS(index)
    uint count = min(end - start - done, (u64)TILE);
    u64 taken = SPLITS[index], lefts = (start + done + count == end ? middle - start : SPLITS[index + 1]) - taken;
    if (lefts > count) {
        fail(fault, INCONSISTENT);
        lefts = count = 0;
    }
    load_tile(PASS, tile, step / 2 % 2, start + taken, middle + done - taken, lefts, count);
    merge_runs(PASS, tile, reached, 0, lefts, count);
    store_tile(PASS, tile, 1 - step / 2 % 2, count);
    LEAVE_OR_STOP
}
