// In Intel's runtime for the CPU, a `read_pipe` or `write_pipe` of two arguments that fails keeps
// the pipe's lock, and the other end never works again. Reservations do not, so they stand in.
#define hetero_one_packet(verb, pipe, ...) ({ \
    __typeof__(&*(__VA_ARGS__)) hetero_packet = (__VA_ARGS__); \
    reserve_id_t hetero_id = reserve_##verb(pipe, 1); \
    int hetero_status = -1; \
    if (is_valid_reserve_id(hetero_id)) { \
        hetero_status = verb(pipe, hetero_id, 0, hetero_packet); \
        commit_##verb(pipe, hetero_id); \
    } \
    hetero_status; })
#define hetero_as_written(verb, ...) verb(__VA_ARGS__)

// With under four arguments, `hetero_few` is the fourth, and moves its choice to second place.
#define hetero_few() _, hetero_one_packet
#define hetero_second(first, second, ...) second
#define hetero_expanded_second(...) hetero_second(__VA_ARGS__)
#define hetero_form(a, b, c, fourth, ...) hetero_expanded_second(fourth(), hetero_as_written, _)
#define read_pipe(...) hetero_form(__VA_ARGS__, hetero_few, hetero_few, _)(read_pipe, __VA_ARGS__)
#define write_pipe(...) hetero_form(__VA_ARGS__, hetero_few, hetero_few, _)(write_pipe, __VA_ARGS__)

// It has sub-groups, but cannot link their pipe functions.
#define hetero_sub_group_reserve(reserve, pipe, ...) ({ \
    uint hetero_count = (__VA_ARGS__); \
    union { ulong bits; reserve_id_t id; } hetero_first = {0}; \
    if (get_sub_group_local_id() == 0) hetero_first.id = reserve(pipe, hetero_count); \
    hetero_first.bits = sub_group_broadcast(hetero_first.bits, 0u); \
    hetero_first.id; })
#define hetero_sub_group_commit(commit, pipe, ...) ({ \
    reserve_id_t hetero_id = (__VA_ARGS__); \
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE); \
    if (get_sub_group_local_id() == 0) commit(pipe, hetero_id); })
#define sub_group_reserve_read_pipe(...) hetero_sub_group_reserve(reserve_read_pipe, __VA_ARGS__)
#define sub_group_reserve_write_pipe(...) hetero_sub_group_reserve(reserve_write_pipe, __VA_ARGS__)
#define sub_group_commit_read_pipe(...) hetero_sub_group_commit(commit_read_pipe, __VA_ARGS__)
#define sub_group_commit_write_pipe(...) hetero_sub_group_commit(commit_write_pipe, __VA_ARGS__)
