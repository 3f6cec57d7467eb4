// Scans that read each element once. Each tile posts its total on a board. The last of 32 tiles also
// posts theirs, a level higher, and so on, so at most 31 posts of each level sum up all before a
// tile. Unlike a look-back to the nearest finished tile, this groups floats as a tree, and in the
// same way in every run.

// The board starts with the count of tiles taken. Each word of a post carries its own mark, so
// posts need no fence.
#define POSTED (1UL << 32)

FUNCTION volatile u64 *place_of_post(CONTEXT, uint level, uint index) {
    u64 earlier = 0;
    IN_TURN for (uint lower = 0; lower < level; lower++) earlier += gridDim.x >> 5 * lower;
    return BOARD + 1 + (earlier + index) * WORDS;
}

FUNCTION void post(CONTEXT, uint level, uint index, T total) {
    volatile u64 *place = place_of_post(PASS, level, index);
    Words words = recast<Words>(total);
    EACH(k, WORDS) place[k] = POSTED | words.at[k];
}

FUNCTION T await_post(CONTEXT, uint level, uint index) {
    volatile u64 *place = place_of_post(PASS, level, index);
    Words words;
    for (;; PAUSE) {
        u64 marks = POSTED;
        EACH(k, WORDS) {
            u64 word = place[k];
            marks &= word;
            words.at[k] = word;
        }
        if (marks) return recast<T>(words);
    }
}

// Takes the total of each warp, from its last lane, and gives that of all before the warp, unless
// there is `nothing`. Only the warps that have `any` elements get one.
FUNCTION T total_before(CONTEXT, uint tile, T own, bool any, bool *nothing) {
    SHARED T of_warps[WARPS], of_levels[WARPS];
    bool is_last = tile + 1 == gridDim.x;
    if (LANE == 31) of_warps[WARP] = own;
    __syncthreads();
    if (threadIdx.x == GROUP - 1 && !is_last) {
        T total = of_warps[0];
        IN_TURN for (uint warp = 1; warp < WARPS; warp++) total = COMBINE(PASS, total, of_warps[warp]);
        post(PASS, 0, tile, total);
    }

    // Each warp sums up one level. Seven of them span all the groups that a grid can have.
    uint level = WARP, index = (u64)tile >> 5 * level, earlier = index % 32;
    bool closes = !is_last && (tile + 1UL) % (32UL << 5 * level) == 0;
    if (earlier) {
        bool counts = LANE < earlier + closes;
        T total = counts ? await_post(PASS, level, index - earlier + LANE) : ZERO(T);
        total = scan_warp(PASS, total, counts);
        if (LANE + 1 == earlier) of_levels[level] = total;
        if (LANE == 31 && closes) post(PASS, level + 1, index / 32, total);
    }
    __syncthreads();

    // From near to far, which is from small to large.
    T total = ZERO(T);
    *nothing = true;
    auto prepend = [&](T earlier) {
        total = *nothing ? earlier : COMBINE(PASS, earlier, total);
        *nothing = false;
    };
    if (!any) return total;
    IN_TURN for (uint warp = WARP; warp--;) prepend(of_warps[warp]);
    IN_TURN for (uint rest = tile, level = 0; rest; rest /= 32, level++)
        if (rest % 32) prepend(of_levels[level]);
#ifdef FIRST
    prepend(FIRST);
#endif
    return total;
}

// The lane's first element, and how far the tile's end is from it. All but the last tile are full.
#define FIND_ITEMS \
    uint tile = take_tile((uint *)BOARD), skipped = WARP * 32 * ITEMS + LANE * RUN; \
    bool is_last = tile + 1 == gridDim.x; \
    u64 first = (u64)tile * TILE + skipped; \
    int reach = (is_last ? LEN - (u64)tile * TILE : TILE) - skipped;
#define OFFSET(k) ((k) / RUN * 32 * RUN + (k) % RUN)
#define EXISTS(k) ((int)OFFSET(k) < reach)
#define EACH_ITEM(...) \
    if (is_last) { \
        EACH(k, ITEMS) if (EXISTS(k)) { __VA_ARGS__; } \
    } else { \
        EACH(k, ITEMS) { __VA_ARGS__; } \
    }

#ifndef KEEP

KERNEL(scan) {
    ENTER
    FIND_ITEMS
    T items[ITEMS] = {}, carry = ZERO(T);
    EACH_ITEM(items[k] = LOAD(PASS, ITEM(first, k, 32)))

    // The items become the running totals of their warp. The last lane carries a row's to the next.
    EACH(row, ROWS) {
        T *run = items + row * RUN;
        EACH(k, RUN - 1) if (EXISTS(row * RUN + k + 1)) run[k + 1] = COMBINE(PASS, run[k], run[k + 1]);
        bool is_whole = EXISTS(row * RUN + RUN - 1);
        T total = scan_warp(PASS, run[RUN - 1], is_whole);
        if (row) {
            carry = of_lane(carry, 31);
            if (is_whole) total = COMBINE(PASS, carry, total);
        }
        if (RUN > 1) {
            T before = of_lane(LANE == 31 ? carry : total, LANE - 1);
            EACH(k, RUN - 1) if ((row || LANE) && EXISTS(row * RUN + k)) run[k] = COMBINE(PASS, before, run[k]);
        }
        carry = run[RUN - 1] = total;
    }

    bool nothing;
    T earlier = total_before(PASS, tile, carry, reach > 0, &nothing), befores[ROWS];
    EACH(k, ITEMS) if (!nothing && EXISTS(k)) items[k] = COMBINE(PASS, earlier, items[k]);
    EACH(row, ROWS) {
        T wrapped = row ? items[row * RUN - 1] : ZERO(T);
        befores[row] = of_lane(LANE == 31 ? wrapped : items[row * RUN + RUN - 1], LANE - 1);
    }
    if (!LANE) befores[0] = earlier;
    EACH_ITEM(
        EMIT(PASS, ITEM(first, k, 32), k % RUN ? items[k - 1] : befores[k / RUN], items[k]);
        if (is_last && OFFSET(k) + 1 == reach) PLACE(T, *LAST) = items[k])
    LEAVE
}

#else

// A scan of flags, which needs only votes. KEEP's element is read together with its flag.
KERNEL(scan) {
    ENTER
    FIND_ITEMS
    KEPT kept[ITEMS];
    uint flags = 0;
    EACH_ITEM(flags |= (uint)LOAD(PASS, ITEM(first, k, 32)) << k; kept[k] = KEEP(PASS, ITEM(first, k, 32)))
    uint count = __popc(flags);
    EACH(step, 5) count += __shfl_xor_sync(ALL_LANES, count, 1 << step);

    bool nothing;
    u64 earlier = total_before(PASS, tile, count, true, &nothing);
    if (is_last && threadIdx.x == GROUP - 1) *LAST = earlier + count;
    EACH(k, ITEMS) {
        bool flag = flags >> k & 1;
        uint votes = __ballot_sync(ALL_LANES, flag);
        if (EXISTS(k)) EMIT(PASS, ITEM(first, k, 32), earlier + __popc(votes & EARLIER_LANES), flag, kept[k]);
        earlier += __popc(votes);
    }
    LEAVE
}

#endif
