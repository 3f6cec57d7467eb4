// Blocks, and tiles of at most a warp, from `cooperative_groups.h` and its `reduce.h`.

namespace cooperative_groups {

// A whole block if it has no mask.
class thread_group {
protected:
    unsigned mask, rank, count;

public:
    __device__ thread_group(unsigned mask, unsigned rank, unsigned count) : mask(mask), rank(rank), count(count) {}
    __device__ unsigned thread_rank() const { return rank; }
    __device__ unsigned size() const { return count; }
    __device__ unsigned num_threads() const { return count; }
    __device__ void sync() const { mask ? __syncwarp(mask) : __syncthreads(); }
};

struct thread_block : thread_group {
    __device__ thread_block()
        : thread_group(0, threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z), blockDim.x * blockDim.y * blockDim.z) {}
    __device__ static dim3 group_index() { return blockIdx; }
    __device__ static dim3 thread_index() { return threadIdx; }
    __device__ static dim3 group_dim() { return blockDim; }
    __device__ static dim3 dim_threads() { return blockDim; }
};

__device__ inline thread_block this_thread_block() { return {}; }

template <unsigned Size, class Parent = void> class thread_block_tile : public thread_group {
    static_assert(Size && Size <= 32 && !(Size & (Size - 1)), "a tile has 1, 2, 4, 8, 16 or 32 threads");
    unsigned first_lane, place, tiles;

    // Moves a value of any type, a word at a time.
    template <class T, class Move> __device__ static T shuffled(T value, Move move) {
        unsigned words[(sizeof(T) + 3) / 4] = {};
        memcpy(words, &value, sizeof value);
        for (unsigned &word : words) word = move(word);
        memcpy(&value, words, sizeof value);
        return value;
    }

public:
    __device__ explicit thread_block_tile(const thread_group &parent)
        : thread_group(0, parent.thread_rank() % Size, Size), first_lane(thread_block().thread_rank() % 32 / Size * Size),
          place(parent.thread_rank() / Size), tiles((parent.size() + Size - 1) / Size) {
        mask = ~0U >> (32 - Size) << first_lane;
    }
    __device__ static constexpr unsigned size() { return Size; }
    __device__ static constexpr unsigned num_threads() { return Size; }
    __device__ unsigned meta_group_rank() const { return place; }
    __device__ unsigned meta_group_size() const { return tiles; }
    __device__ int any(int vote) const { return __any_sync(mask, vote); }
    __device__ int all(int vote) const { return __all_sync(mask, vote); }
    __device__ unsigned ballot(int vote) const { return (__ballot_sync(mask, vote) & mask) >> first_lane; }
    template <class T> __device__ T shfl(T value, int from) const {
        return shuffled(value, [&](unsigned word) { return __shfl_sync(mask, word, from, Size); });
    }
    template <class T> __device__ T shfl_up(T value, unsigned by) const {
        return shuffled(value, [&](unsigned word) { return __shfl_up_sync(mask, word, by, Size); });
    }
    template <class T> __device__ T shfl_down(T value, unsigned by) const {
        return shuffled(value, [&](unsigned word) { return __shfl_down_sync(mask, word, by, Size); });
    }
    template <class T> __device__ T shfl_xor(T value, unsigned flip) const {
        return shuffled(value, [&](unsigned word) { return __shfl_xor_sync(mask, word, flip, Size); });
    }
};

template <unsigned Size> __device__ thread_block_tile<Size> tiled_partition(const thread_group &parent) {
    return thread_block_tile<Size>(parent);
}

__device__ inline thread_group tiled_partition(const thread_group &parent, unsigned size) {
    return {~0U >> (32 - size) << thread_block().thread_rank() % 32 / size * size, parent.thread_rank() % size, size};
}

template <class Group> __device__ void sync(const Group &group) { group.sync(); }

template <class T> struct plus { __device__ T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { __device__ T operator()(T a, T b) const { return b < a ? b : a; } };
template <class T> struct greater { __device__ T operator()(T a, T b) const { return a < b ? b : a; } };
template <class T> struct bit_and { __device__ T operator()(T a, T b) const { return a & b; } };
template <class T> struct bit_or { __device__ T operator()(T a, T b) const { return a | b; } };
template <class T> struct bit_xor { __device__ T operator()(T a, T b) const { return a ^ b; } };

template <unsigned Size, class T, class Op> __device__ T reduce(const thread_block_tile<Size> &tile, T value, Op op) {
    for (unsigned flip = Size / 2; flip; flip /= 2) value = op(value, tile.shfl_xor(value, flip));
    return value;
}

}
