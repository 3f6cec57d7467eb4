// A pipe is a pointer to a header of 128 bytes, followed by a ring of packets.
//
// One launch has only one end of a pipe, so the other end's position stands still, and a commit has
// nothing to do. Positions run from 0 to twice the capacity, which tells full from empty and never
// overflows.
typedef struct {
    uint capacity;
    uint read;
    uint written;
} hetero_ring;

#define hetero_ring_of(pipe) ((global hetero_ring *)(pipe))
#define hetero_packets(pipe) ((__typeof__(&*(pipe)))((global char *)(pipe) + 128))

// A reservation is its number of packets in the upper half, and its first slot in the lower.
#undef CLK_NULL_RESERVE_ID
#undef is_valid_reserve_id
#define reserve_id_t ulong
#define CLK_NULL_RESERVE_ID 0UL
#define is_valid_reserve_id(id) ((ulong)(id) != 0)

static inline uint hetero_wrap(uint value, uint limit) {
    return value >= limit ? value - limit : value;
}

static inline uint hetero_distance(uint from, uint to, uint capacity) {
    return hetero_wrap(to + 2 * capacity - from, 2 * capacity);
}

// Moves `position` on by `count`, unless that takes it past `limit`.
static inline ulong hetero_claim(volatile global uint *position, uint limit, uint count, uint capacity) {
    uint seen = atomic_or(position, 0u);
    while (count > 0 && count <= hetero_distance(seen, limit, capacity)) {
        uint found = atomic_cmpxchg(position, seen, hetero_wrap(seen + count, 2 * capacity));
        if (found == seen) {
            return (ulong)count << 32 | hetero_wrap(seen, capacity);
        }
        seen = found;
    }
    return 0;
}

static inline ulong hetero_reserve_read(global hetero_ring *ring, uint count) {
    return hetero_claim(&ring->read, ring->written, count, ring->capacity);
}

static inline ulong hetero_reserve_write(global hetero_ring *ring, uint count) {
    uint full = hetero_wrap(ring->read + ring->capacity, 2 * ring->capacity);
    return hetero_claim(&ring->written, full, count, ring->capacity);
}

// The slot of a reservation's packet, or -1.
static inline int hetero_slot(global hetero_ring *ring, ulong id, uint index) {
    return index < id >> 32 ? (int)hetero_wrap((uint)id + index, ring->capacity) : -1;
}

static inline uint hetero_count(global hetero_ring *ring) {
    return hetero_distance(atomic_or(&ring->read, 0u), atomic_or(&ring->written, 0u), ring->capacity);
}

#define hetero_read_pipe_4(pipe, id, index, to) ({ \
    int hetero_at = hetero_slot(hetero_ring_of(pipe), id, index); \
    __typeof__(&*to) hetero_to = to; \
    if (hetero_at >= 0) *hetero_to = hetero_packets(pipe)[hetero_at]; \
    hetero_at < 0 ? -1 : 0; })
#define hetero_write_pipe_4(pipe, id, index, from) ({ \
    int hetero_at = hetero_slot(hetero_ring_of(pipe), id, index); \
    __typeof__(&*from) hetero_from = from; \
    if (hetero_at >= 0) hetero_packets(pipe)[hetero_at] = *hetero_from; \
    hetero_at < 0 ? -1 : 0; })
#define hetero_read_pipe_2(pipe, to) hetero_read_pipe_4(pipe, hetero_reserve_read_pipe_2(pipe, 1), 0, to)
#define hetero_write_pipe_2(pipe, from) hetero_write_pipe_4(pipe, hetero_reserve_write_pipe_2(pipe, 1), 0, from)

#define hetero_reserve_read_pipe_2(pipe, count) hetero_reserve_read(hetero_ring_of(pipe), count)
#define hetero_reserve_write_pipe_2(pipe, count) hetero_reserve_write(hetero_ring_of(pipe), count)
#define hetero_commit_read_pipe_2(pipe, id) ((void)(id))
#define hetero_commit_write_pipe_2(pipe, id) ((void)(id))
#define hetero_get_pipe_num_packets_1(pipe) (hetero_count(hetero_ring_of(pipe)))
#define hetero_get_pipe_max_packets_1(pipe) (+hetero_ring_of(pipe)->capacity)

// The first work-item reserves for all. The first barrier waits for readers of the last answer.
#define hetero_for_work_group(reserve, pipe, count) ({ \
    uint hetero_packet_count = count; \
    barrier(CLK_LOCAL_MEM_FENCE); \
    if ((get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0) \
        *hetero_shared = reserve(hetero_ring_of(pipe), hetero_packet_count); \
    barrier(CLK_LOCAL_MEM_FENCE); \
    +*hetero_shared; })
#define hetero_work_group_reserve_read_pipe_2(pipe, count) hetero_for_work_group(hetero_reserve_read, pipe, count)
#define hetero_work_group_reserve_write_pipe_2(pipe, count) hetero_for_work_group(hetero_reserve_write, pipe, count)
#define hetero_work_group_commit_read_pipe_2(pipe, id) ((void)(id))
#define hetero_work_group_commit_write_pipe_2(pipe, id) ((void)(id))

#define hetero_for_sub_group(reserve, pipe, count) ({ \
    uint hetero_packet_count = count; \
    sub_group_broadcast(get_sub_group_local_id() == 0 ? reserve(hetero_ring_of(pipe), hetero_packet_count) : 0UL, 0u); })
#define hetero_sub_group_reserve_read_pipe_2(pipe, count) hetero_for_sub_group(hetero_reserve_read, pipe, count)
#define hetero_sub_group_reserve_write_pipe_2(pipe, count) hetero_for_sub_group(hetero_reserve_write, pipe, count)
#define hetero_sub_group_commit_read_pipe_2(pipe, id) ((void)(id))
#define hetero_sub_group_commit_write_pipe_2(pipe, id) ((void)(id))
