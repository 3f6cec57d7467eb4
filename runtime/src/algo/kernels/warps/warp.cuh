// What the kernels of this folder share. Only CUDA runs them. A warp takes its elements in ROWS, of
// which each lane has a RUN of neighbours, which the compiler moves 16 bytes at a time.

#define WARPS (GROUP / 32)
#define ROWS (ITEMS / RUN)
#define TILE (GROUP * ITEMS)
#define LANE (threadIdx.x % 32)
#define WARP (threadIdx.x / 32)
#define ALL_LANES (~0U)
#define EARLIER_LANES ((1U << LANE) - 1)
#define EACH(counter, count) _Pragma("unroll") for (uint counter = 0; counter < (count); counter++)
#define IN_TURN _Pragma("unroll 1")

#define WORDS ((sizeof(T) + 3) / 4)
struct Words {
    uint at[WORDS];
};

template <class To, class From> FUNCTION To recast(From from) {
    To to{};
    memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

// The value of another lane, whose number wraps.
FUNCTION T of_lane(T own, uint lane) {
    Words words = recast<Words>(own);
    EACH(k, WORDS) words.at[k] = __shfl_sync(ALL_LANES, words.at[k], lane);
    return recast<T>(words);
}

// Tiles go to groups in the order in which they start, so a group waits only for running ones.
FUNCTION uint take_tile(uint *taken) {
    SHARED uint tile;
    if (gridDim.x == 1) return 0;
    if (!threadIdx.x) tile = atomicAdd(taken, 1U);
    __syncthreads();
    return tile;
}

#ifdef BOARD

// Groups tell each other of their results on a board, which starts as zeros.
KERNEL(clear) {
    ENTER
    u64 word = get_group_id(0) * GROUP + threadIdx.x;
    if (word < BOARD_LEN) BOARD[word] = 0;
}

#endif
#ifdef COMBINE

// The running totals of the lanes that `count`, which are the first ones. No op has an identity.
FUNCTION T scan_warp(CONTEXT, T own, bool counts) {
    EACH(step, 5) {
        T earlier = of_lane(own, LANE - (1 << step));
        if (counts && LANE >= 1 << step) own = COMBINE(PASS, earlier, own);
    }
    return own;
}

#endif
