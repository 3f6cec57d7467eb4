// A radix sort that counts all digits in one read, and then moves each record once for each digit.

#define DIGITS 256

#ifdef BYTES

// LOAD gives a key's bits, and the board gets how often each of its bytes has each value.
KERNEL(count) {
    ENTER
    // Lanes that count in different copies meet less often in one bank.
    const uint COPIES = 4;
    SHARED uint counts[BYTES * DIGITS][COPIES];
    for (uint at = threadIdx.x; at < BYTES * DIGITS * COPIES; at += GROUP) counts[at / COPIES][at % COPIES] = 0;
    __syncthreads();
    auto add = [&](u64 bits) { EACH(byte, BYTES) atomic_inc(&counts[byte * DIGITS + (u8)(bits >> 8 * byte)][LANE % COPIES]); };
    u64 at = PART_START(get_group_id(0)), end = PART_END(get_group_id(0));
    for (; at + TILE <= end; at += TILE) {
        u64 keys[ITEMS];
        EACH(k, ITEMS) keys[k] = LOAD(PASS, ITEM(at + threadIdx.x * RUN, k, GROUP));
        EACH(k, ITEMS) add(keys[k]);
    }
    IN_TURN for (at += threadIdx.x; at < end; at += GROUP) add(LOAD(PASS, at));
    __syncthreads();
    for (uint bin = threadIdx.x; bin < BYTES * DIGITS; bin += GROUP) {
        unsigned long long sum = 0;
        EACH(copy, COPIES) sum += counts[bin][copy];
        if (sum) atomicAdd((unsigned long long *)BOARD + bin, sum);
    }
}

#else

// For each digit, a tile posts its own count, and later that of all tiles up to it. The top two bits
// tell which. They count on from pass to pass, so the board is cleared only once. The first tile's
// count includes the records with smaller digits.
#define MARK_SHIFT (8 * sizeof(POST) - 2)
#define MARK(stage) ((POST)((2 * ROUND + (stage)) % 4) << MARK_SHIFT)
#define COUNT_IN(post) ((post) & ((POST)-1 >> 2))
#define POST_OF(tile) ((volatile POST *)BOARD)[((u64)(tile) + 1) * DIGITS + threadIdx.x]
enum { NOT_YET, OF_TILE, OF_ALL };

FUNCTION POST count_before(CONTEXT, uint tile) {
    const uint AT_ONCE = 2;
    POST count = 0;
    while (tile) {
        POST posts[AT_ONCE];
        EACH(k, AT_ONCE) posts[k] = POST_OF(tile > k ? tile - 1 - k : 0);
        EACH(k, AT_ONCE) {
            POST mark = posts[k] - COUNT_IN(posts[k]);
            if (mark == MARK(NOT_YET)) {
                PAUSE;
                break;
            }
            count += COUNT_IN(posts[k]);
            if (mark == MARK(OF_ALL) || !--tile) return count;
        }
    }
    return count;
}

FUNCTION uint lanes_with(uint digit) {
    uint lanes = ALL_LANES;
    EACH(bit, 8) {
        // Left to itself, NVRTC tests each bit twice.
        uint is_set = digit & 1 << bit;
        asm("" : "+r"(is_set));
        uint votes = __ballot_sync(ALL_LANES, is_set);
        if (!is_set) votes = ~votes;
        lanes &= votes;
    }
    return lanes;
}

template <bool IS_FULL> FUNCTION void distribute_tile(CONTEXT, uint tile, uint count, T *sorted, uint (*next)[DIGITS], POST *shifts, uint *sums) {
    uint skipped = WARP * 32 * ITEMS + LANE;
    T items[ITEMS] = {};
    EACH(k, ITEMS) if (IS_FULL || skipped + 32 * k < count) items[k] = LOAD(PASS, (u64)tile * TILE + skipped + 32 * k);
    // Places past the end have the last digit, and so stay last.
    auto digit_of = [&](uint k) -> uint { return IS_FULL || skipped + 32 * k < count ? DIGIT(PASS, items[k]) : DIGITS - 1; };
    EACH(k, DIGITS / 32) next[WARP][32 * k + LANE] = 0;
    __syncwarp();
    EACH(k, ITEMS) atomic_inc(&next[WARP][digit_of(k)]);
    __syncthreads();

    // One work-item for each digit posts its count early, and finds where each warp's share starts.
    uint digit = threadIdx.x, own = 0, start = 0;
    POST posted = 0;
    if (digit < DIGITS) {
        EACH(warp, WARPS) own += next[warp][digit];
        posted = tile ? own : STARTS[digit] + own;
        POST_OF(tile) = MARK(OF_TILE) | COUNT_IN(posted);
        start = own;
        EACH(step, 5) {
            uint earlier = __shfl_up_sync(ALL_LANES, start, 1 << step);
            if (LANE >= 1 << step) start += earlier;
        }
        if (LANE == 31) sums[WARP] = start;
        start -= own;
    }
    __syncthreads();
    if (digit < DIGITS) {
        EACH(warp, DIGITS / 32) if (warp < WARP) start += sums[warp];
        uint place = start;
        EACH(warp, WARPS) {
            uint share = next[warp][digit];
            next[warp][digit] = place;
            place += share;
        }
    }
    __syncthreads();

    // The tile is sorted in local memory, so that its stores coalesce.
    EACH(k, ITEMS) {
        uint digit = digit_of(k), peers = lanes_with(digit), leader = 31 - __clz(peers), rank = __popc(peers & EARLIER_LANES), place = 0;
        if (LANE == leader) place = atomicAdd(&next[WARP][digit], rank + 1);
        sorted[__shfl_sync(ALL_LANES, place, leader) + rank] = items[k];
    }
    if (digit < DIGITS) {
        POST end = count_before(PASS, tile) + posted;
        POST_OF(tile) = MARK(OF_ALL) | COUNT_IN(end);
        shifts[digit] = end - own - start;
    }
    __syncthreads();
    EACH(k, ITEMS) {
        uint place = k * GROUP + threadIdx.x;
        if (IS_FULL || place < count) STORE(PASS, (POST)(shifts[DIGIT(PASS, sorted[place])] + place), sorted[place]);
    }
}

KERNEL(distribute) {
    ENTER
    SHARED T sorted[TILE];
    SHARED uint next[WARPS][DIGITS], sums[DIGITS / 32];
    SHARED POST shifts[DIGITS];
    // The board's first row counts the tiles that each pass has taken.
    uint tile = take_tile((uint *)BOARD + ROUND), count = min(LEN - (u64)tile * TILE, (u64)TILE);
    if (count == TILE) distribute_tile<true>(PASS, tile, count, sorted, next, shifts, sums);
    else distribute_tile<false>(PASS, tile, count, sorted, next, shifts, sums);
}

#endif
