// A pipe is a pointer to its two ends, followed by a ring of packets.
//
// One launch has only one end of a pipe, so the other end stands still, and a commit has nothing to
// do. Each end has a cache line of its own, and a launch takes its constants from the quiet one.
typedef struct {
    // Counts packets, modulo `period`.
    uint position;
    uint capacity;
    // A multiple of the capacity, so much larger that a position past its limit shows as that.
    uint period;
    uint unused[13];
} hetero_end;

// The reader's end comes first.
#define hetero_ends(pipe) ((global hetero_end *)(pipe))
// Mesa loses the index if the cast comes before it.
#define hetero_packet(pipe, slot) (*(__typeof__(&*(pipe)))hetero_move(global, pipe, 128 + (slot) * sizeof(*(pipe))))

// A reservation is its number of packets in the upper half, and its first slot in the lower.
#undef CLK_NULL_RESERVE_ID
#undef is_valid_reserve_id
#define reserve_id_t ulong
#define CLK_NULL_RESERVE_ID 0UL
#define is_valid_reserve_id(id) ((ulong)(id) != 0)

static inline uint hetero_wrap(uint value, uint limit) {
    return value >= limit ? value - limit : value;
}

// How far an end at `position` can go, if it may be `lead` packets ahead of the `other` end.
static inline uint hetero_room(uint position, global const hetero_end *other, uint lead) {
    uint period = other->period, limit = hetero_wrap(other->position + lead, period);
    uint room = hetero_wrap(limit + period - hetero_wrap(position, period), period);
    return room <= other->capacity ? room : 0;
}

static inline ulong hetero_claim(volatile global uint *position, global const hetero_end *other, uint lead, uint count) {
    uint seen;
    if (count == 1) {
        // No retries, however many contend. Only an end with no room left overshoots, so stepping
        // back takes nothing from anyone.
        seen = atomic_inc(position);
        if (hetero_room(seen, other, lead) == 0) {
            atomic_dec(position);
            return 0;
        }
    } else {
        uint found = atomic_or(position, 0u);
        do {
            seen = found;
            if (count == 0 || count > hetero_room(seen, other, lead)) {
                return 0;
            }
            found = atomic_cmpxchg(position, seen, seen + count);
        } while (found != seen);
    }
    if (seen < other->period && seen + count >= other->period) {
        atomic_sub(position, other->period);
    }
    return (ulong)count << 32 | seen % other->capacity;
}

static inline ulong hetero_reserve_read(global hetero_end *ends, uint count) {
    return hetero_claim(&ends[0].position, &ends[1], 0, count);
}

static inline ulong hetero_reserve_write(global hetero_end *ends, uint count) {
    return hetero_claim(&ends[1].position, &ends[0], ends[0].capacity, count);
}

static inline uint hetero_count_as_reader(global hetero_end *ends) {
    return hetero_room(atomic_or(&ends[0].position, 0u), &ends[1], 0);
}

static inline uint hetero_count_as_writer(global hetero_end *ends) {
    return ends[0].capacity - hetero_room(atomic_or(&ends[1].position, 0u), &ends[0], ends[0].capacity);
}

// The slot of a reservation's packet, or -1.
static inline int hetero_slot(global const hetero_end *other, ulong id, uint index) {
    return index < id >> 32 ? (int)hetero_wrap((uint)id + index, other->capacity) : -1;
}

#define hetero_read_pipe_4(pipe, id, index, to) ({ \
    int hetero_at = hetero_slot(hetero_ends(pipe) + 1, id, index); \
    __typeof__(&*to) hetero_to = to; \
    if (hetero_at >= 0) *hetero_to = hetero_packet(pipe, hetero_at); \
    hetero_at < 0 ? -1 : 0; })
#define hetero_write_pipe_4(pipe, id, index, from) ({ \
    int hetero_at = hetero_slot(hetero_ends(pipe), id, index); \
    __typeof__(&*from) hetero_from = from; \
    if (hetero_at >= 0) hetero_packet(pipe, hetero_at) = *hetero_from; \
    hetero_at < 0 ? -1 : 0; })
#define hetero_read_pipe_2(pipe, to) hetero_read_pipe_4(pipe, hetero_reserve_read_pipe_2(pipe, 1), 0, to)
#define hetero_write_pipe_2(pipe, from) hetero_write_pipe_4(pipe, hetero_reserve_write_pipe_2(pipe, 1), 0, from)

#define hetero_reserve_read_pipe_2(pipe, count) hetero_reserve_read(hetero_ends(pipe), count)
#define hetero_reserve_write_pipe_2(pipe, count) hetero_reserve_write(hetero_ends(pipe), count)
#define hetero_commit_read_pipe_2(pipe, id) ((void)(id))
#define hetero_commit_write_pipe_2(pipe, id) ((void)(id))
#define hetero_get_pipe_num_packets_reader(pipe) (hetero_count_as_reader(hetero_ends(pipe)))
#define hetero_get_pipe_num_packets_writer(pipe) (hetero_count_as_writer(hetero_ends(pipe)))
#define hetero_get_pipe_max_packets_1(pipe) (+hetero_ends(pipe)->capacity)

// The first work-item reserves for all. The first barrier waits for readers of the last answer.
#define hetero_for_work_group(reserve, pipe, count) ({ \
    uint hetero_packet_count = count; \
    barrier(CLK_LOCAL_MEM_FENCE); \
    if ((get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0) \
        *hetero_shared = reserve(hetero_ends(pipe), hetero_packet_count); \
    barrier(CLK_LOCAL_MEM_FENCE); \
    +*hetero_shared; })
#define hetero_work_group_reserve_read_pipe_2(pipe, count) hetero_for_work_group(hetero_reserve_read, pipe, count)
#define hetero_work_group_reserve_write_pipe_2(pipe, count) hetero_for_work_group(hetero_reserve_write, pipe, count)
#define hetero_work_group_commit_read_pipe_2(pipe, id) ((void)(id))
#define hetero_work_group_commit_write_pipe_2(pipe, id) ((void)(id))

#define hetero_for_sub_group(reserve, pipe, count) ({ \
    uint hetero_packet_count = count; \
    sub_group_broadcast(get_sub_group_local_id() == 0 ? reserve(hetero_ends(pipe), hetero_packet_count) : 0UL, 0u); })
#define hetero_sub_group_reserve_read_pipe_2(pipe, count) hetero_for_sub_group(hetero_reserve_read, pipe, count)
#define hetero_sub_group_reserve_write_pipe_2(pipe, count) hetero_for_sub_group(hetero_reserve_write, pipe, count)
#define hetero_sub_group_commit_read_pipe_2(pipe, id) ((void)(id))
#define hetero_sub_group_commit_write_pipe_2(pipe, id) ((void)(id))
